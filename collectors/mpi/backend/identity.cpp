#include "collectors/mpi/backend/identity.h"

#include <sys/socket.h>

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "collectors/mpi/backend/environment.h"
#include "collectors/mpi/backend/hash.h"
#include "collectors/segment/job_name.h"

namespace weft::mpi {
namespace {

using segment::Identity;
using segment::set_text;

/// MPICH's launcher puts no name for the launch in the environment. But its proxy on each host is
/// at the other end of PMI_FD, and has mpiexec's address among its arguments.
bool name_hydra_launch(Identity& identity) {
  ucred proxy{};
  socklen_t size = sizeof proxy;
  const int socket = static_cast<int>(std::strtol(environment("PMI_FD"), nullptr, 10));
  if (!is_set("PMI_FD") || ::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0) {
    return false;
  }
  std::array<char, 32> path{};
  std::snprintf(path.data(), path.size(), "/proc/%d/cmdline", proxy.pid);
  const int file = ::open(path.data(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  std::array<char, 2048> arguments{};
  const ssize_t length = ::read(file, arguments.data(), arguments.size() - 2);
  ::close(file);

  const auto value_of = [&](std::string_view option) {
    const char* end = arguments.data() + std::max<ssize_t>(length, 0);
    for (const char* word = arguments.data(); word < end; word += std::strlen(word) + 1) {
      if (word == option) return word + option.size() + 1;
    }
    return "";
  };
  const char* address = value_of("--control-port");
  if (*address == '\0') return false;
  std::snprintf(identity.step.data(), identity.step.size(), "hydra.%.100s.%.10s", address,
                value_of("--pgid"));
  return true;
}

/// The launcher nearest to the rank comes first: an mpirun inside a Slurm step is its own launch.
void name_launch(Identity& identity) {
  if (identity.world_size == 1) {
    std::array<char, 65> host{};
    ::gethostname(host.data(), host.size() - 1);
    std::snprintf(identity.step.data(), identity.step.size(), "%s.%d.%" PRId64, host.data(),
                  ::getpid(), identity.started_unix_ms);
  } else if (!name_hydra_launch(identity)) {
    set_text(identity.step,
             environment(is_set("PMIX_NAMESPACE") ? "PMIX_NAMESPACE" : "SLURM_STEP_ID"));
  }
}

void name_job(Identity& identity) {
  if (!segment::name_job_from_environment(identity) && identity.step[0] != '\0') {
    // Open MPI 4's namespaces soon repeat, but it also gives each launch a random key.
    const std::string_view key = environment("OMPI_MCA_orte_precondition_transports");
    const std::uint64_t id =
        hash(std::as_bytes(std::span{key}), hash(std::as_bytes(std::span{identity.step})));
    std::snprintf(identity.job.data(), identity.job.size(), "mpi-%012" PRIx64, id >> 16);
  }
}

/// "Open MPI v4.1.4, package: ..." becomes "Open MPI v4.1.4", and "MPICH Version:\t4.0.2\n..."
/// becomes "MPICH 4.0.2".
void name_library(Identity& identity, const char* version) {
  const auto length = [](const char* text, const char* stops) {
    return static_cast<int>(std::strcspn(text, stops));
  };
  const int first_line = length(version, ",\n");
  const int label = length(version, ":");
  if (label >= first_line) {
    set_text(identity.library, {version, static_cast<std::size_t>(first_line)});
    return;
  }
  const char* number = version + label + std::strspn(version + label, ": \t");
  std::snprintf(identity.library.data(), identity.library.size(), "%.*s %.*s", length(version, " "),
                version, length(number, "\n"), number);
}

}  // namespace

segment::Header identify(int rank, int world_size, const char* library_version) {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  Identity identity{.started_unix_ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000,
                    .rank = static_cast<std::uint32_t>(rank),
                    .world_size = static_cast<std::uint32_t>(world_size)};
  set_text(identity.program, program_invocation_short_name);
  name_library(identity, library_version);
  name_launch(identity);
  name_job(identity);
  segment::Header header{.identity = identity};
  ::gethostname(header.host.data(), header.host.size() - 1);
  if (is_set("SLURMD_NODENAME")) set_text(header.host, environment("SLURMD_NODENAME"));
  set_text(header.user, environment(is_set("SLURM_JOB_USER") ? "SLURM_JOB_USER" : "USER"));
  return header;
}

}  // namespace weft::mpi
