#!/bin/bash
# build.sh programs|everything [CMAKE OPTIONS]: configures and builds in WEFT_BUILD_DIR.
# "everything" adds the tests and benchmarks, and makes warnings errors.
set -euo pipefail
cd "$(dirname "$0")/.."
build=${WEFT_BUILD_DIR:-$PWD/build}
scope=$1
shift

options=("$@")
if [[ $scope == everything ]]; then
  options+=(-DWEFT_BUILD_TESTS=ON -DWEFT_WERROR=ON)
elif [[ ! -f $build/CMakeCache.txt ]]; then
  options+=(-DWEFT_BUILD_TESTS=OFF)
fi
[[ -f $build/CMakeCache.txt ]] || options+=(-G Ninja)

cmake -S . -B "$build" "${options[@]}" | { grep -i 'leaving out' || true; }
cmake --build "$build" --parallel "$(nproc)"
