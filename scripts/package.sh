#!/bin/bash
# package.sh [DIR]: makes Debian packages of the finished build in WEFT_BUILD_DIR, and leaves them in
# DIR, or else in the build's packages/. It compiles nothing and installs nothing.
set -euo pipefail
root=$(readlink -f "$(dirname "$0")/..")
WEFT_BUILD_DIR=$(readlink -f "${WEFT_BUILD_DIR:-$root/build}")
export WEFT_BUILD_DIR
output=${1:-$WEFT_BUILD_DIR/packages}
version=$("$WEFT_BUILD_DIR/bin/weft" --version)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/weft" "$output"
cp -r "$root/deploy/debian" "$work/weft/"
cat >"$work/weft/debian/changelog" <<TEXT
weft (${version#weft }) unstable; urgency=medium

  * Built from source.

 -- $(sed -n 's/^Maintainer: //p' "$root/deploy/debian/control")  $(date -R)
TEXT

if ! (cd "$work/weft" && DEB_RULES_REQUIRES_ROOT=no debian/rules binary) >"$work/log" 2>&1; then
  tail -n 20 "$work/log" >&2
  exit 1
fi
for package in "$work"/*.deb; do
  mv "$package" "$output/"
  echo "$output/${package##*/}"
done
