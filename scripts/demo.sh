#!/bin/bash
# Weft on a simulated fabric, from a finished build. `./run demo` builds first.
set -euo pipefail
# shellcheck source=scripts/stack.sh
source "$(dirname "$0")/stack.sh"
scenario=$(dirname "$0")/../demo/scenario.toml

read_flags "$@"
((${#other_flags[@]} == 0)) || fail "unknown option ${other_flags[0]}; see ./run --help" 2
exit_if_only_checking_flags

if [[ -z $state ]]; then
  state=$(mktemp -d --tmpdir weft-demo.XXXXXX)
  scratch=$state
else
  mkdir -p "$state"
  scratch=$(mktemp -d --tmpdir weft-demo.XXXXXX)
fi

# The scenario leaves these hosts free. Each is under a different leaf switch.
mpi_hosts=(n001 n013 n025 n037)
mpi_job=''

# hook CONTEXT: what Slurm would do around the real MPI program.
hook() {
  SLURM_SCRIPT_CONTEXT=$1 SLURM_CLUSTER_NAME=demo SLURM_JOB_ID=$mpi_job SLURM_JOB_NAME=halo \
    SLURM_JOB_USER=$(id -un) SLURM_JOB_UID=$EUID SLURM_JOB_NODELIST=${mpi_hosts[*]} \
    WEFT_STATE_DIR=$state "$bin/weft" hook
}

finish() {
  trap '' INT TERM HUP
  [[ -z $mpi_job ]] || hook epilog_slurmctld
  stop_all
  rm -rf "$scratch"
}
trap finish EXIT

# The ranks really talk through shared memory, so the simulated counters do not bear their bytes out.
start_mpi_job() {
  local host ranks=() agent
  agent=$(realpath "$bin/../lib/libweft-mpi.so")
  for host in "${mpi_hosts[@]}"; do
    start "$host" "$bin/weft-node" --hostname "$host" --socket "$scratch/$host.sock" --state-dir "$state/$host"
    wait_until test -S "$scratch/$host.sock"
    ranks+=(: -n 1 env "LD_PRELOAD=$agent" "WEFT_NODE_SOCKET=$scratch/$host.sock" "$bin/weft-demo-halo" 31536000)
  done
  mpi_job=$$
  hook prolog_slurmctld
  # Inside an allocation, mpirun and the agent would take its job for this one.
  unset "${!SLURM_@}" "${!PBS_@}"
  WEFT_JOB_ID=$mpi_job TMPDIR=$scratch start mpirun mpirun.openmpi --allow-run-as-root --oversubscribe \
    --bind-to none --mca plm isolated --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo \
    --mca btl_vader_backing_directory "$scratch" --mca mpi_yield_when_idle 1 "${ranks[@]:1}"
}

echo "Starting weftd, a simulated fabric of 288 hosts, and its jobs."
start_server
start weft-sim "$bin/weft-sim" run --fat-tree 288 --radix 24 --scenario "$scenario" --report-jobs -- \
  "$bin/weft-collector" --fabric demo --state-dir "$state/collector"
if [[ -x $bin/weft-demo-halo ]] && command -v mpirun.openmpi >/dev/null; then
  start_mpi_job
else
  echo "Leaving out the real MPI program: it needs Open MPI."
fi
serve_until_stopped
