# shellcheck shell=bash
# Sourced by demo.sh and live.sh: starts Weft's programs, and stops them all however the script ends.

bin=${WEFT_BUILD_DIR:-$(dirname "${BASH_SOURCE[0]}")/../build}/bin
listen=''
state=''
other_flags=()
only_check_flags=false
declare -A names_by_pid=()
pids=()

fail() {
  echo "$(basename "$0" .sh): $1" >&2
  exit "${2:-1}"
}

# Sets the variables above from the command line.
read_flags() {
  while (($# > 0)); do
    case $1 in
      --check-flags) only_check_flags=true ;;
      --listen=* | --state-dir=*) set -- '' "${1%%=*}" "${1#*=}" "${@:2}" ;;
      --listen) listen=${2:-} && shift ;;&
      --state-dir) state=${2:-} && shift ;;&
      --listen | --state-dir) (($# > 0)) || fail "--listen and --state-dir need a value; see ./run --help" 2 ;;
      *) other_flags+=("$1") ;;
    esac
    shift
  done
}

# ./run asks this first, so that a bad flag is reported before the build rather than after it.
exit_if_only_checking_flags() {
  if $only_check_flags; then exit 0; fi
}

# start NAME COMMAND...: in a session of its own, so that Ctrl-C reaches this script alone and it can
# stop things in order. The kernel stops it if this script is killed.
start() {
  local name=$1
  shift
  setsid setpriv --pdeathsig TERM "$@" </dev/null >"$state/$name.log" 2>&1 &
  pids+=($!)
  names_by_pid[$!]=$name
}

# The last first, so that senders still have a server to hand their last batches to.
stop_all() {
  trap '' INT TERM HUP
  local i
  for ((i = ${#pids[@]} - 1; i >= 0; i--)); do
    kill "${pids[i]}" 2>/dev/null || true
    wait "${pids[i]}" 2>/dev/null || true
  done
}

trap stop_all EXIT
trap 'exit 0' INT TERM HUP

# Fails, with its last words, if a program has stopped.
check_all_running() {
  local pid
  for pid in "${pids[@]}"; do
    kill -0 "$pid" 2>/dev/null && continue
    fail "${names_by_pid[$pid]} stopped: $(tail -n 1 "$state/${names_by_pid[$pid]}.log")"
  done
}

# wait_until COMMAND...
wait_until() {
  until "$@"; do
    check_all_running
    sleep 0.1
  done
}

# Sets WEFT_SERVER and WEFT_TOKEN_FILE for the programs that start after it.
start_server() {
  if [[ -z $listen ]]; then
    listen=127.0.0.1:9810
    if (: </dev/tcp/127.0.0.1/9810) 2>/dev/null; then listen=127.0.0.1:0; fi
  fi
  : >"$state/weftd.log"
  start weftd "$bin/weftd" --listen "$listen" --state-dir "$state/weftd"
  wait_until grep -q 'listening on' "$state/weftd.log"
  WEFT_SERVER=$(sed -n 's/.*listening on \([^;]*\);.*/\1/p' "$state/weftd.log")
  export WEFT_SERVER WEFT_TOKEN_FILE=$state/weftd/ingest.token
}

# Prints the link, and returns only to fail.
serve_until_stopped() {
  check_all_running
  printf '\n  Open %s/#token=%s\n\n' "$WEFT_SERVER" "$(<"$state/weftd/admin.token")"
  echo "Tokens and logs are in $state. Ctrl-C stops everything."
  wait -n || true
  check_all_running
}
