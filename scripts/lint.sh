#!/bin/bash
# Runs every linter and the type checker on a finished build, and names those that complained.
set -euo pipefail
cd "$(dirname "$0")/.."
failed=()

check() {
  local name=$1
  shift
  echo "=== $name"
  "$@" || failed+=("$name")
}

# on_files PATTERN... -- COMMAND...
on_files() {
  local patterns=()
  while [[ $1 != -- ]]; do
    patterns+=("$1")
    shift
  done
  shift
  git ls-files -z --cached --others --exclude-standard -- "${patterns[@]}" | xargs -0 "$@"
}

check clang-format on_files '*.c' '*.cpp' '*.h' -- clang-format-19 --dry-run --Werror
check shellcheck on_files '*.sh' run .ci/run 'deploy/slurm/weft-*' -- shellcheck --external-sources
check flake8 on_files '*.py' -- /usr/bin/python3 -m flake8
check ESLint npm --prefix frontend run --silent lint
check tsc npm --prefix frontend run --silent typecheck
check clang-tidy scripts/clang-tidy.sh

if ((${#failed[@]} > 0)); then
  printf 'Failed: %s\n' "${failed[@]}" >&2
  exit 1
fi
