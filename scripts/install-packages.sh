#!/bin/bash
# Installs the Debian packages that the named groups need and this machine lacks.
set -euo pipefail

declare -A groups=(
  [build]="g++ cmake ninja-build ccache pkg-config ca-certificates nodejs npm
    libibumad-dev libibmad-dev libopensm-dev libboost1.81-dev libboost-json1.81-dev
    libboost-url1.81-dev libpqxx-dev prometheus-cpp-dev zlib1g-dev libcurl4-openssl-dev libssl-dev
    libzstd-dev libflatbuffers-dev flatbuffers-compiler libcli11-dev libtomlplusplus-dev
    libspdlog-dev libfmt-dev libsqlite3-dev libjemalloc-dev libsnappy-dev libprotozero-dev
    libmunge-dev libopenmpi-dev openmpi-bin libmpich-dev mpich"
  [serve]="postgresql"
  [test]="libgtest-dev libgmock-dev python3-pytest python3-pytest-xdist groff-base
    python3-jsonschema python3-websockets libfaketime
    g++-aarch64-linux-gnu qemu-user linux-perf
    python3-mpi4py gfortran ibsim-utils opensm infiniband-diags lammps lammps-examples
    prometheus prometheus-alertmanager victoria-metrics
    slurmctld slurmd slurm-client slurmrestd slurm-wlm-jwt-plugin munge hpcc
    systemd graphviz iproute2 procps chromium fonts-dejavu-core"
  [fuzz]="clang-22 libclang-rt-22-dev"
  [package]="debhelper rpm"
  [accounting]="slurmdbd slurm-wlm-mysql-plugin mariadb-server"
  [lint]="git clang-format-19 clang-22 clang-tidy-22 flake8 shellcheck"
)

# Weft starts its own copies of these. The system's must not come up as a side effect: a second
# subnet manager could take over a real fabric.
declare -A services=([postgresql]=postgresql [opensm]=opensm [prometheus]=prometheus
  [slurmctld]=slurmctld [slurmd]=slurmd [slurmrestd]=slurmrestd [munge]=munge [slurmdbd]=slurmdbd
  [mariadb-server]=mariadb [victoria-metrics]=victoria-metrics
  [prometheus-alertmanager]=prometheus-alertmanager)
policy=/usr/sbin/policy-rc.d

is_present() {
  case $1 in
    # These often come from elsewhere, and Debian's would conflict or be a second copy.
    nodejs) command -v node >/dev/null ;;
    npm) command -v npm >/dev/null ;;
    postgresql) compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null ;;
    libcurl4-openssl-dev) pkg-config --exists libcurl 2>/dev/null ;;
    *) [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]] ;;
  esac
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

if ! command -v apt-get >/dev/null; then
  echo "This is not Debian, so nothing is installed; $0 lists what Weft needs." >&2
  exit 0
fi

missing=()
for group in "$@"; do
  for package in ${groups[$group]}; do
    is_present "$package" || missing+=("$package")
  done
done
((${#missing[@]} > 0)) || exit 0

if ((EUID != 0)) && ! command -v sudo >/dev/null; then
  echo "Packages are missing and there is no sudo; as root, run: apt-get install ${missing[*]}" >&2
  exit 1
fi

echo "Installing with apt-get: ${missing[*]}"
if [[ ! -e $policy ]]; then
  trap 'as_root rm -f "$policy"' EXIT
  printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin "$policy"
fi
# One unreachable repository should not stop an install from the others.
as_root apt-get update -qq || true
as_root env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y -qq --no-install-recommends -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null

for package in "${missing[@]}"; do
  if [[ -v services[$package] ]] && command -v systemctl >/dev/null; then
    echo "Leaving the system's ${services[$package]} service off."
    as_root systemctl --quiet disable "${services[$package]}" || true
  fi
done
