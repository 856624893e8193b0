#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "model/job.h"

namespace weft::node {

/// One reading of /proc/PID/stat.
struct Process {
  pid_t pid = 0;
  pid_t parent = 0;
  std::string program;
  Milliseconds born;  ///< After boot. With the pid, it tells one process from every other.
  Milliseconds cpu;
  Milliseconds children_cpu;            ///< Of those that it has waited for.
  std::optional<std::uint64_t> memory;  ///< Resident bytes. Empty once it has begun to exit.
  bool is_kernel_thread = false;
};

/// Whose a process is.
struct JobClaim {
  JobKey job;
  std::uint32_t uid = 0;  ///< From the kernel. The job is only what the process says.

  auto operator<=>(const JobClaim&) const = default;
};

/// Bytes that a process has passed to read and write calls of any kind.
struct ProcessIo {
  std::uint64_t read = 0;
  std::uint64_t written = 0;
};

/// This weft-node, as far as it decides which processes are its own: several may share a kernel.
struct NodeIdentity {
  std::string host;
  std::string socket;            ///< An absolute path.
  bool has_kernels_name = true;  ///< `host` is what the kernel calls itself.
};

/// A directory like /proc. Whatever cannot be read is empty. Any thread may use it.
class ProcessTable {
 public:
  ProcessTable(std::string directory, NodeIdentity node)
      : directory_(std::move(directory)), node_(std::move(node)) {}

  std::vector<pid_t> pids() const;
  Milliseconds uptime() const;
  std::optional<Process> read(pid_t pid) const;
  std::optional<ProcessIo> io(pid_t pid) const;

  /// The job that the process's environment names, or else its parent's. A scheduler's own
  /// processes have none. Reading another user's environment takes privilege, and waits for as
  /// long as the process is stuck in a page fault.
  std::optional<JobClaim> claim_of(pid_t pid, const std::optional<JobClaim>& parents) const;

 private:
  std::string path(pid_t pid, const char* file) const;
  bool runs_here(pid_t pid, std::string_view environment) const;

  std::string directory_;
  NodeIdentity node_;
};

}  // namespace weft::node
