#!/bin/bash
# Runs clang-tidy on every C and C++ file that the build compiled. A file is passed over if it was
# clean before with the same contents, headers and settings.
set -euo pipefail
cd "${WEFT_BUILD_DIR:-$(dirname "$0")/../build}"
root=$(sed -n 's/^Weft_SOURCE_DIR:STATIC=//p' CMakeCache.txt)
passed=${XDG_CACHE_HOME:-$HOME/.cache}/weft/clang-tidy
mkdir -p "$passed"
settings=$(clang-tidy-22 --version; git -C "$root" ls-files -z '*.clang-tidy' | (cd "$root" && xargs -0 cat))
# Last on the include path, for backtrace.h, which only GCC ships.
gcc_headers=$(g++ -print-file-name=include)
export passed settings gcc_headers

# Clang takes a .pch that it finds beside GCC's .gch, and that halves its time.
precompile() {
  clang++-22 -std=c++20 -fPIC -DFMT_SHARED -fpch-instantiate-templates -w "$2" \
    -x c++-header "$1/cmake_pch.hxx" -o "$1/cmake_pch.hxx.pch"
}
precompile CMakeFiles/weft_headers.dir -O2
precompile tests/CMakeFiles/weft_test_headers.dir -O0

# tidy SOURCE HEADER...
tidy() {
  local mark output
  mark=$passed/$(cat "$@" - <<<"$settings" | sha256sum | cut -c1-40)
  [[ ! -e $mark ]] || return 0
  if output=$(clang-tidy-22 -p . --quiet --extra-arg=-Wno-error \
    "--extra-arg=-idirafter$gcc_headers" "$1" 2>&1); then
    touch "$mark"
  else
    grep -v 'warnings\? generated' <<<"$output"
    return 1
  fi
}
export -f tidy

# A line for each object: its source and the project's headers. Generated sources are left out.
sources_with_headers() {
  ninja -t deps | awk -v root="$root/" -v build="$PWD/" '
    function is_ours(path) { return path ~ /^\.\.\// || (index(path, root) == 1 && index(path, build) != 1) }
    /^[^ ]/ { first = 1; next }
    NF == 0 { if (line != "") print line; line = ""; next }
    first { first = 0; if (is_ours($1) && $1 ~ /\.(c|cpp)$/ && system("test -e " $1) == 0) line = $1; next }
    line != "" && is_ours($1) { line = line " " $1 }' | sort -u -k1,1
}

mapfile -t work < <(sources_with_headers)
if ((${#work[@]} == 0)); then
  echo "clang-tidy: $PWD holds no finished Ninja build; run ./run lint" >&2
  exit 1
fi
printf '%s\n' "${work[@]}" | xargs -P "$(nproc)" -L 1 bash -c 'tidy "$@"' tidy
