# From the top of a clone:
#   git archive --prefix=weft-0.1.0/ -o ~/rpmbuild/SOURCES/weft-0.1.0.tar.gz HEAD
#   rpmbuild -bb deploy/rpm/weft.spec
# The dashboard's build fetches its npm packages. `--define 'prebuilt DIR'` packages a finished build.

# The distribution's flags are left out: the MPI agent's shim has not been tried under LTO.
%undefine _auto_set_build_flags
%global debug_package %{nil}
%global units %{_prefix}/lib/systemd/system
%global users %{_prefix}/lib/sysusers.d
%global tree %{?prebuilt}%{!?prebuilt:build}

Name:           weft
Version:        0.1.0
Release:        1%{?dist}
Summary:        InfiniBand fabric monitor: command line and scheduler hooks
License:        Apache-2.0
Source0:        weft-%{version}.tar.gz
Requires:       systemd

BuildRequires:  gcc-c++ cmake >= 3.25 ninja-build npm pkgconf-pkg-config
BuildRequires:  boost-devel >= 1.81 cli11-devel flatbuffers-devel flatbuffers-compiler fmt-devel
BuildRequires:  libcurl-devel libpq-devel libpqxx-devel < 8 libzstd-devel munge-devel openssl-devel
BuildRequires:  prometheus-cpp-devel protozero-devel snappy-devel spdlog-devel sqlite-devel
BuildRequires:  jemalloc-devel tomlplusplus-devel zlib-devel
BuildRequires:  rdma-core-devel opensm-devel openmpi-devel mpich-devel

%description
Weft says whether a job was slow because of the network, where, and because of whom. This package is
for every host. It has the weft command, the settings, the hooks for Slurm and PBS, and the manual.

%package server
Summary:        InfiniBand fabric monitor: server and dashboard
Requires:       weft = %{version}-%{release}
Recommends:     postgresql-server >= 15

%description server
weftd stores and analyses what the other parts send. A site needs one.

%package collector
Summary:        InfiniBand fabric monitor: fabric collector
Requires:       weft = %{version}-%{release}

%description collector
Reads a subnet's topology, routes and port counters. Each subnet needs one.

%package node
Summary:        InfiniBand fabric monitor: agents for compute nodes
Requires:       weft = %{version}-%{release}

%description node
weft-node, the MPI agent and the NCCL plugin, which report what each job sends.

%package tools
Summary:        InfiniBand fabric monitor: simulator and broadcast benchmark

%description tools
weft-sim runs a command on a simulated fabric. weft-bcast compares ways to broadcast on a real one.

%if %{undefined prebuilt}
%prep
%setup -q

%build
export PKG_CONFIG_PATH=%{_libdir}/openmpi/lib/pkgconfig:%{_libdir}/mpich/lib/pkgconfig
cmake -B build -G Ninja -DCMAKE_INSTALL_PREFIX=%{_prefix} -DCMAKE_INSTALL_LIBDIR=%{_lib} \
  -DWEFT_BUILD_TESTS=OFF -DWEFT_BUILD_CUPTI=OFF
cmake --build build %{?_smp_mflags}
%endif

%install
DESTDIR=%{buildroot} cmake --install %{tree} --prefix %{_prefix}
install -D -m 644 %{buildroot}%{_datadir}/weft/weft.toml %{buildroot}%{_sysconfdir}/weft/weft.toml
install -D -m 644 %{buildroot}%{_datadir}/weft/weft.default %{buildroot}%{_sysconfdir}/default/weft
# It is tied to the CUDA toolkit that it was built with.
rm -f %{buildroot}%{_prefix}/lib*/libweft-cupti.so

# Nothing starts until the admin has set it up. What runs is restarted by an upgrade.
%define installed() \
systemd-sysusers %1.conf \
if [ -d /run/systemd/system ]; then systemctl daemon-reload && systemctl try-restart '%2' || :; fi
%define removed() \
if [ $1 = 0 ] && [ -d /run/systemd/system ]; then systemctl stop '%1'; systemctl disable '%1' || :; fi

%post
%installed weft weft-sync.timer

%preun
%removed weft-sync.timer

%post server
%installed weft-server weftd.service

%preun server
%removed weftd.service

%post collector
%installed weft-collector weft-collector@*.service
udevadm control --reload && udevadm trigger --subsystem-match=infiniband_mad || :

%preun collector
if [ $1 = 0 ] && [ -d /run/systemd/system ]; then systemctl stop 'weft-collector@*.service' || :; fi

%post node
%installed weft-node weft-node.service

%preun node
%removed weft-node.service

%files
%dir %{_sysconfdir}/weft
%config(noreplace) %{_sysconfdir}/weft/weft.toml
%config(noreplace) %{_sysconfdir}/default/weft
%{_bindir}/weft
%{_prefix}/libexec/weft
%{units}/weft-sync.*
%{users}/weft.conf
%{_datadir}/bash-completion/completions/weft
%{_datadir}/weft
%{_mandir}/man1/*
%doc %{_datadir}/doc/weft

%files server
%{_bindir}/weftd
%{units}/weftd.service
%{users}/weft-server.conf

%files collector
%{_bindir}/weft-collector
%{units}/weft-collector@.service
%{users}/weft-collector.conf
%{_prefix}/lib/udev/rules.d/92-weft-collector.rules

%files node
%{_bindir}/weft-node
%{_prefix}/lib*/libweft-mpi.so
%{_prefix}/lib*/libnccl-profiler-weft.so
%{_prefix}/lib*/weft/mpi-*.so
%{units}/weft-node.service
%{users}/weft-node.conf

%files tools
%{_bindir}/weft-sim
%{_bindir}/weft-bcast
%{_prefix}/lib*/weft/libweft-sim-umad.so
