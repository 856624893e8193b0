#include "collectors/scheduler/client_program.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <sstream>
#include <thread>

#include "collectors/scheduler/hook_event.h"
#include "runtime/failure.h"
#include "runtime/files.h"

namespace weft::scheduler {
namespace {

using Clock = std::chrono::steady_clock;

std::vector<std::string> client_environment() {
  std::vector<std::string> variables{"SLURM_TIME_FORMAT=%s", "LC_ALL=C"};
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const auto starts = [&](std::string_view prefix) { return variable.starts_with(prefix); };
    if (!starts("SQUEUE_") && !starts("SACCT_") && !starts("SLURM_CLUSTERS=") &&
        !starts("SLURM_TIME_FORMAT=") && !starts("LC_ALL=")) {
      variables.emplace_back(variable);
    }
  }
  return variables;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(std::vector<std::string> command, int output, int errors) {
  std::vector<std::string> variables = client_environment();
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  pid_t pid = 0;
  const int error = ::posix_spawnp(&pid, command[0].c_str(), &actions, nullptr,
                                   pointers_to(command).data(), pointers_to(variables).data());
  ::posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return pid;
  throw Failure(fmt::format("cannot run {}: {}", command[0], describe_errno(error)),
                "put the scheduler's commands on PATH");
}

/// Its wait status. Empty if it had to be killed.
std::optional<int> wait_for(pid_t pid) {
  const auto deadline = Clock::now() + kPatience;
  int status = 0;
  while (::waitpid(pid, &status, WNOHANG) == 0) {
    if (Clock::now() > deadline) {
      ::kill(pid, SIGKILL);
      ::waitpid(pid, &status, 0);
      return std::nullopt;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  return status;
}

std::string contents_of(const FileDescriptor& file) {
  return read_file(fmt::format("/proc/self/fd/{}", file.get()));
}

}  // namespace

std::optional<std::filesystem::path> find_program(const std::string& name) {
  std::istringstream directories{own_variable("PATH")};
  for (std::string directory; std::getline(directories, directory, ':');) {
    auto path = std::filesystem::path{directory} / name;
    if (::access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

std::string output_of(const std::vector<std::string>& command) {
  // Unlike pipes, these need no reader while it runs.
  const FileDescriptor output{::memfd_create("output", MFD_CLOEXEC)};
  const FileDescriptor errors{::memfd_create("errors", MFD_CLOEXEC)};
  const auto status = wait_for(spawn(command, output.get(), errors.get()));
  if (status == 0) return contents_of(output);
  std::string complaint = contents_of(errors);
  complaint.erase(complaint.find_last_not_of('\n') + 1);
  throw Failure(status ? fmt::format("{} failed: {:.300}", command[0], complaint)
                       : fmt::format("{} gave no answer in {} s", command[0], kPatience.count()),
                "check that it works for this user");
}

std::vector<std::string> lines_from(const std::vector<std::string>& command) {
  std::istringstream output{output_of(command)};
  std::vector<std::string> lines;
  for (std::string line; std::getline(output, line);) lines.push_back(line);
  return lines;
}

}  // namespace weft::scheduler
