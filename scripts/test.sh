#!/bin/bash
# test.sh [--long]: runs every suite on a finished build, and names those that failed.
set -euo pipefail
cd "$(dirname "$0")/.."
export WEFT_BUILD_DIR=${WEFT_BUILD_DIR:-$PWD/build}
# shellcheck source=scripts/suites.sh
source scripts/suites.sh

suite "unit tests" unit_tests
suite "dashboard unit tests" npm --prefix frontend run --silent test
suite "end-to-end tests" end_to_end_tests tests/e2e "$@"
suite "browser tests" npm --prefix frontend run --silent test:browser
if [[ ${1:-} == --long ]]; then
  suite "AddressSanitizer and UBSan" scripts/sanitize.sh address
  suite "ThreadSanitizer" scripts/sanitize.sh thread
  suite "fuzzers" scripts/fuzz.sh
fi
finish
