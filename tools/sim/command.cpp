#include "tools/sim/command.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

#include "runtime/failure.h"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;

constexpr auto kGrace = 5s;

std::vector<pid_t> children() {
  std::vector<pid_t> found;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator{"/proc", ignored}) {
    // The line reads "PID (NAME) STATE PARENT ...", and the name may hold anything.
    std::string line;
    std::getline(std::ifstream{entry.path() / "stat"}, line, '\0');
    const auto name_end = line.rfind(')');
    pid_t pid = 0;
    pid_t parent = 0;
    char state = 0;
    if (name_end != std::string::npos && std::istringstream{line} >> pid &&
        std::istringstream{line.substr(name_end + 1)} >> state >> parent && parent == getpid()) {
      found.push_back(pid);
    }
  }
  return found;
}

/// In the child. If the command cannot be run, writes the reason to `errors`.
[[noreturn]] void become(std::vector<std::string>& words,
                         const std::map<std::string, std::string>& variables, const sigset_t& mask,
                         int errors) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  const int error = errno;
  _exit(write(errors, &error, sizeof error) < 0 ? 126 : 127);
}

}  // namespace

Command::Command(std::vector<std::string> words,
                 const std::map<std::string, std::string>& variables) {
  sigset_t handled;
  sigset_t original;
  sigemptyset(&handled);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGPIPE}) {
    sigaddset(&handled, number);
  }
  std::signal(SIGCHLD, SIG_DFL);  // Were it inherited as ignored, there would be no exit status.
  sigprocmask(SIG_BLOCK, &handled, &original);
  signals_ = FileDescriptor{signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK)};
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  std::array<int, 2> ends{-1, -1};
  pid_ = signals_ && pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (pid_ == 0) become(words, variables, original, ends[1]);
  const FileDescriptor errors{ends[0]};
  close(ends[1]);
  if (int error = 0; read(errors.get(), &error, sizeof error) > 0) {
    waitpid(pid_, nullptr, 0);
    throw Failure("cannot run " + words[0] + ": " + describe_errno(error),
                  "check the command after --, and PATH");
  }
}

Command::~Command() {
  const auto deadline = std::chrono::steady_clock::now() + kGrace;
  std::set<pid_t> asked;
  // Each process that ends hands its own children to this one, until there are none.
  for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (ended > 0) continue;
    const bool overdue = std::chrono::steady_clock::now() > deadline;
    bool reached = false;
    for (const pid_t child : children()) {
      reached |= kill(child, overdue ? SIGKILL : asked.insert(child).second ? SIGTERM : 0) == 0;
    }
    if (overdue && !reached) break;
    std::this_thread::sleep_for(10ms);
  }
}

std::optional<int> Command::check() {
  for (signalfd_siginfo info{}; read(fd(), &info, sizeof info) > 0;) {
    const auto number = static_cast<int>(info.ssi_signo);
    // A key pressed at the terminal signals the whole process group, the command included.
    const bool has_it =
        info.ssi_code == SI_KERNEL && number != SIGHUP && getpgid(pid_) == getpgrp();
    if (number != SIGCHLD && number != SIGPIPE && !has_it) kill(pid_, number);
  }
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (ended == pid_) return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return std::nullopt;
}

}  // namespace weft::sim
