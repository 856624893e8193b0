#!/bin/bash
# Weft on this host's adapter, from a finished build. `./run live` builds first.
set -euo pipefail
# shellcheck source=scripts/stack.sh
source "$(dirname "$0")/stack.sh"

read_flags "$@"
exit_if_only_checking_flags

# A missing adapter or permission is best reported before a database is made.
"$bin/weft-collector" --once "${other_flags[@]}"

state=$(realpath -m "${state:-$(dirname "$0")/../state}")
mkdir -p "$state"
start_server
start weft-collector "$bin/weft-collector" --state-dir "$state/collector" "${other_flags[@]}"
serve_until_stopped
