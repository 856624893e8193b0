#!/bin/bash
# fuzz.sh [SECONDS [TARGET...]]: builds the targets of tests/fuzz with libFuzzer, runs each for
# SECONDS on a core of its own, and fails on a crash, a leak, a hang or too much memory. The corpus
# grows from run to run.
set -euo pipefail
cd "$(dirname "$0")/.."
build='build-fuzz'
fuzzer=$build/bin/weft-fuzz

seconds=${1:-120}
if [[ ! $seconds =~ ^[1-9][0-9]*$ ]]; then
  echo "fuzz: '$seconds' is not a number of seconds; usage: fuzz.sh [SECONDS [TARGET...]]" >&2
  exit 2
fi
targets=("${@:2}")

cmake -S . -B $build -G Ninja -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
  -DWEFT_FUZZ=ON -DWEFT_BUILD_TESTS=OFF -DWEFT_BUILD_DASHBOARD=OFF >/dev/null
echo "Building $fuzzer"
if ! cmake --build $build --parallel "$(nproc)" --target weft-fuzz >$build/build.log; then
  cat $build/build.log >&2
  exit 1
fi

known=$($fuzzer)
((${#targets[@]} > 0)) || mapfile -t targets <<<"$known"
for target in "${targets[@]}"; do
  grep -qxF -- "$target" <<<"$known" && continue
  echo "fuzz: there is no target '$target'; choose among ${known//$'\n'/ }" >&2
  exit 2
done

# last PATTERN LOG: the number after the last match.
last() { sed -n "s/.*$1 *\([0-9]*\).*/\1/p" "$2" | tail -1; }

# A fuzzer that dies leaves its scratch files.
TMPDIR=$(mktemp -d)
trap 'rm -rf "$TMPDIR"' EXIT
# Clang looks only for its own release's symbolizer, which is in a package of its own.
ASAN_SYMBOLIZER_PATH=$(command -v llvm-symbolizer-22 || command -v addr2line)
export TMPDIR ASAN_SYMBOLIZER_PATH UBSAN_OPTIONS=print_stacktrace=1

# Runs one target and prints its row. A finding leaves the file `failed`.
fuzz() {
  local work=$build/fuzz/$1
  mkdir -p "$work/corpus"
  rm -f "$work/failed"
  $fuzzer "$1" "$work/corpus" -max_total_time="$seconds" -timeout=20 -rss_limit_mb=2048 \
    -max_len=8192 -print_funcs=0 -print_final_stats=1 -artifact_prefix="$work/" \
    >"$work/log" 2>&1 ||
    touch "$work/failed"
  printf '%-18s %8s %11s %6s\n' "$1" "$(last 'runs in' "$work/log")" \
    "$(last executed_units: "$work/log")" "$(last cov: "$work/log")"
}
export -f fuzz last
export build fuzzer seconds

printf '%-18s %8s %11s %6s\n' target seconds executions edges
printf '%s\n' "${targets[@]}" | xargs -P "$(nproc)" -n 1 bash -c 'fuzz "$@"' fuzz

failed=()
for target in "${targets[@]}"; do
  [[ ! -e $build/fuzz/$target/failed ]] || failed+=("$target")
done
for target in "${failed[@]}"; do
  printf '\n=== %s\n' "$target"
  grep -vE '^(#[0-9]|INFO:|stat::)' "$build/fuzz/$target/log" | cut -c1-200 | tail -60
done >&2
if ((${#failed[@]} > 0)); then
  printf '\nFindings in: %s\nRun one again with: %s TARGET FILE\n' "${failed[*]}" $fuzzer >&2
  exit 1
fi
