# shellcheck shell=bash
# What test.sh and sanitize.sh share: running suites in WEFT_BUILD_DIR, and naming those that failed.

failed=()

# suite NAME COMMAND...
suite() {
  local name=$1
  shift
  printf '\n=== %s\n' "$name"
  "$@" || failed+=("$name")
}

finish() {
  if ((${#failed[@]} > 0)); then
    printf '\nFailed: %s\n' "${failed[@]}" >&2
    exit 1
  fi
  printf '\nEvery suite passed.\n'
}

unit_tests() {
  ctest --test-dir "$WEFT_BUILD_DIR" --parallel "$(nproc)" --output-on-failure --no-tests=error |
    grep -vE '^ +Start +[0-9]+:| Passed +[0-9.]+ sec$'
}

# They mostly wait, so there are more at once than cores.
end_to_end_tests() {
  /usr/bin/python3 -m pytest -p no:cacheprovider -q -rsfE --durations=5 \
    --numprocesses "$((2 * $(nproc) > 8 ? 8 : 2 * $(nproc)))" --dist loadfile "$@"
}
