#include "collectors/node/processes.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "collectors/node/kernel_files.h"
#include "formats/scanner.h"
#include "model/naming.h"

namespace weft::node {
namespace {

using formats::Scanner;

constexpr std::size_t kLargestEnvironment = 1 << 20;
/// As much of an id as an MPI agent's segment has room for.
constexpr std::size_t kLongestValue = 127;

Milliseconds from_ticks(std::uint64_t ticks) {
  static const auto kTicksPerSecond = static_cast<std::uint64_t>(::sysconf(_SC_CLK_TCK));
  return Milliseconds{ticks * 1000 / kTicksPerSecond};
}

std::string_view variable(std::string_view environment, std::string_view name) {
  for (auto at = environment.find(name); at != std::string_view::npos;
       at = environment.find(name, at + 1)) {
    const std::string_view rest = environment.substr(at + name.size());
    if ((at == 0 || environment[at - 1] == '\0') && rest.starts_with('=')) {
      return rest.substr(1, std::min(rest.find('\0') - 1, kLongestValue));
    }
  }
  return {};
}

/// In the order in which the MPI agent looks, so that the two agree.
JobKey job_in(std::string_view environment) {
  const auto value = [&](std::string_view name) {
    return std::string{variable(environment, name)};
  };
  if (std::string id = value("SLURM_JOB_ID"); !id.empty()) {
    // A task keeps the context of its task prolog, and salloc's shell on a login node has no node.
    const bool is_hook = value("SLURM_SCRIPT_CONTEXT").ends_with("_slurmd");
    if (is_hook || value("SLURMD_NODENAME").empty()) return {};
    const std::string restarts = value("SLURM_RESTART_COUNT");
    return {value("SLURM_CLUSTER_NAME"), id, Scanner{restarts}.number<std::uint32_t>().value_or(0)};
  }
  if (!value("PBS_HOOK_EVENT").empty()) return {};
  const std::string id = value("PBS_JOBID");
  return {.id = id.empty() ? value("WEFT_JOB_ID") : id};
}

std::optional<std::uint64_t> number_after(std::string_view text, std::string_view label) {
  Scanner scanner{text};
  return scanner.skip_past(label) ? scanner.number<std::uint64_t>() : std::nullopt;
}

}  // namespace

std::string ProcessTable::path(pid_t pid, const char* file) const {
  return fmt::format("{}/{}/{}", directory_, pid, file);
}

std::vector<pid_t> ProcessTable::pids() const {
  std::vector<pid_t> pids;
  for (const std::string& name : names_in(directory_)) {
    if (const auto pid = Scanner{name}.number<pid_t>()) pids.push_back(*pid);
  }
  return pids;
}

Milliseconds ProcessTable::uptime() const {
  const std::string text = read_kernel_file(directory_ + "/uptime").value_or("");
  return std::chrono::round<Milliseconds>(Seconds{std::strtod(text.c_str(), nullptr)});
}

std::optional<Process> ProcessTable::read(pid_t pid) const {
  const std::string text = read_kernel_file(path(pid, "stat"), 1).value_or("");
  // The program's name may hold anything, brackets too.
  const auto open = text.find('(');
  const auto close = text.rfind(')');
  if (close == std::string::npos || open > close) return std::nullopt;

  // Numbered as in proc(5). Those that matter are never negative.
  std::array<std::uint64_t, 25> fields{};
  Scanner scanner{std::string_view{text}.substr(close + 1)};
  for (std::size_t i = 3; i < fields.size(); ++i) {
    const std::string_view word = scanner.word();
    if (word.empty()) return std::nullopt;
    fields[i] = Scanner{word}.number<std::uint64_t>().value_or(0);
  }
  constexpr std::uint64_t kKernelThread = 0x00200000;
  static const auto kPageBytes = static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  return Process{.pid = pid,
                 .parent = static_cast<pid_t>(fields[4]),
                 .program = text.substr(open + 1, close - open - 1),
                 .born = from_ticks(fields[22]),
                 .cpu = from_ticks(fields[14] + fields[15]),
                 .children_cpu = from_ticks(fields[16] + fields[17]),
                 .memory = fields[24] == 0 ? std::nullopt : std::optional{fields[24] * kPageBytes},
                 .is_kernel_thread = (fields[9] & kKernelThread) != 0};
}

std::optional<ProcessIo> ProcessTable::io(pid_t pid) const {
  const std::string text = read_kernel_file(path(pid, "io"), 1).value_or("");
  const auto read = number_after(text, "rchar:");
  const auto written = number_after(text, "wchar:");
  return read && written ? std::optional{ProcessIo{*read, *written}} : std::nullopt;
}

bool ProcessTable::runs_here(pid_t pid, std::string_view environment) const {
  namespace fs = std::filesystem;
  if (const auto socket = variable(environment, "WEFT_NODE_SOCKET"); !socket.empty()) {
    return fs::path{socket}.lexically_normal() == node_.socket;
  }
  if (host_key(variable(environment, "SLURMD_NODENAME")) == host_key(node_.host)) return true;
  std::error_code unreadable;
  return node_.has_kernels_name && fs::read_symlink(path(pid, "ns/uts"), unreadable) ==
                                       fs::read_symlink(directory_ + "/self/ns/uts", unreadable);
}

std::optional<JobClaim> ProcessTable::claim_of(pid_t pid,
                                               const std::optional<JobClaim>& parents) const {
  const std::string environment =
      read_kernel_file(path(pid, "environ"), kLargestEnvironment).value_or("");
  const JobKey job = job_in(environment);
  if (job.id.empty() || (parents && parents->job == job)) return parents;
  if (!runs_here(pid, environment)) return std::nullopt;
  const auto uid = number_after(read_kernel_file(path(pid, "status")).value_or(""), "\nUid:");
  if (!uid) return std::nullopt;
  return JobClaim{job, static_cast<std::uint32_t>(*uid)};
}

}  // namespace weft::node
