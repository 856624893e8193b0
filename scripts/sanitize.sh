#!/bin/bash
# sanitize.sh address|thread: builds under that sanitizer, runs the unit and end-to-end tests, and
# fails if any program reports, even one whose test passed.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/suites.sh
source scripts/suites.sh

# The tests that keep the threads of weftd, the collector and weft-node busy.
threaded=(tests/e2e/test_{access_limits,access_tls,access_tokens,alerts,api,collector_simulated}.py
  tests/e2e/test_{configuration,diagnosis,failover,gpu_agents,history,job_search,live_feed}.py
  tests/e2e/test_{metrics,mpi_jobs,node,nothing_lost,report,server_lifecycle,standby_collector}.py)

case ${1:-} in
  address)
    sanitizers=address,undefined WEFT_BUILD_DIR=$PWD/build-asan end_to_end=(tests/e2e) ;;
  thread)
    sanitizers=thread WEFT_BUILD_DIR=$PWD/build-tsan end_to_end=("${threaded[@]}") ;;
  *) echo "Usage: $0 address|thread" >&2 && exit 2 ;;
esac
export WEFT_BUILD_DIR WEFT_TEST_PATIENCE=4
scripts/build.sh everything "-DWEFT_SANITIZE=$sanitizers"

# Some tests run programs as other users.
reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT
chmod 1777 "$reports"
# The simulators preload a library ahead of the sanitizer's.
export ASAN_OPTIONS=log_path=$reports/report:verify_asan_link_order=0:handle_abort=1
export ASAN_OPTIONS=$ASAN_OPTIONS:suppressions=$PWD/tests/sanitizers/asan.supp
# GCC's UBSan writes only to standard error here, so it aborts and AddressSanitizer reports that.
export UBSAN_OPTIONS=log_path=$reports/report:abort_on_error=1
export LSAN_OPTIONS=log_path=$reports/report:suppressions=$PWD/tests/sanitizers/lsan.supp:print_suppressions=0
export TSAN_OPTIONS=log_path=$reports/report:suppressions=$PWD/tests/sanitizers/tsan.supp

no_reports() { ! grep -rh '' "$reports"; }

suite "unit tests under $sanitizers" unit_tests
suite "end-to-end tests under $sanitizers" end_to_end_tests "${end_to_end[@]}"
suite "reports of $sanitizers" no_reports
finish
