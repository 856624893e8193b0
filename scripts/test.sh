#!/bin/bash
# test.sh [--long]: runs every suite on a finished build, and names those that failed.
set -euo pipefail
cd "$(dirname "$0")/.."
export WEFT_BUILD_DIR=${WEFT_BUILD_DIR:-$PWD/build}
failed=()

suite() {
  local name=$1
  shift
  printf '\n=== %s\n' "$name"
  "$@" || failed+=("$name")
}

unit_tests() {
  ctest --test-dir "$WEFT_BUILD_DIR" --parallel "$(nproc)" --output-on-failure --no-tests=error |
    grep -vE '^ +Start +[0-9]+:| Passed +[0-9.]+ sec$'
}

# They mostly wait, so there are more at once than cores.
end_to_end_tests() {
  /usr/bin/python3 -m pytest -p no:cacheprovider -q -rsfE --durations=5 \
    --numprocesses "$((2 * $(nproc) > 8 ? 8 : 2 * $(nproc)))" --dist loadfile tests/e2e "$@"
}

# sanitized NAME SANITIZERS
sanitized() {
  local -x WEFT_BUILD_DIR=$PWD/build-$1
  # The simulators preload a library ahead of the sanitizer's.
  local -x ASAN_OPTIONS=verify_asan_link_order=0
  scripts/build.sh everything "-DWEFT_SANITIZE=$2" && unit_tests && end_to_end_tests -m 'not long'
}

suite "unit tests" unit_tests
suite "dashboard unit tests" npm --prefix frontend run --silent test
suite "end-to-end tests" end_to_end_tests "$@"
suite "browser tests" npm --prefix frontend run --silent test:browser
if [[ ${1:-} == --long ]]; then
  suite "address and undefined-behaviour sanitizers" sanitized asan address,undefined
fi

if ((${#failed[@]} > 0)); then
  printf '\nFailed: %s\n' "${failed[@]}" >&2
  exit 1
fi
printf '\nEvery suite passed.\n'
