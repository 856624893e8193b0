#include "daemon/child_process.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

namespace weft::daemon {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

bool become(const Account& account) {
  return ::setgroups(0, nullptr) == 0 && ::setgid(account.gid) == 0 && ::setuid(account.uid) == 0;
}

/// Between fork and exec in a threaded program, only system calls are safe.
[[noreturn]] void exec(const Launch& launch, char* const* argv, char* const* environment,
                       pid_t parent) {
  constexpr int kFirstUnused = ChildProcess::kPassedDescriptor + 1;

  sigset_t none;
  sigemptyset(&none);
  // Copied out of the way first, in case either already has one of the numbers wanted.
  const int output = ::fcntl(launch.output, F_DUPFD, kFirstUnused);
  const int passed = ::fcntl(launch.passed, F_DUPFD, kFirstUnused);
  const bool ready = ::dup2(::open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0 &&
                     ::dup2(output, STDOUT_FILENO) >= 0 && ::dup2(output, STDERR_FILENO) >= 0 &&
                     ::dup2(passed, ChildProcess::kPassedDescriptor) >= 0 && ::setsid() >= 0 &&
                     ::chdir("/") == 0 && (!launch.account || become(*launch.account)) &&
                     ::prctl(PR_SET_PDEATHSIG, SIGINT) == 0 && ::getppid() == parent &&
                     ::signal(SIGINT, SIG_DFL) != SIG_ERR &&
                     ::sigprocmask(SIG_SETMASK, &none, nullptr) == 0;
  if (ready) {
    ::closefrom(kFirstUnused);
    ::execve(argv[0], argv, environment);
  }
  ::perror(argv[0]);
  ::_exit(127);
}

}  // namespace

ChildProcess::ChildProcess(const Launch& launch) {
  std::vector<std::string> variables = launch.environment;
  variables.insert(variables.end(), {"PATH=/usr/bin:/bin", "LC_ALL=C"});
  const std::vector<char*> argv = pointers_to(launch.command);
  const std::vector<char*> environment = pointers_to(variables);
  const pid_t parent = ::getpid();
  pid_ = ::fork();
  if (pid_ == 0) exec(launch, argv.data(), environment.data(), parent);
  if (pid_ < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start " + launch.command[0]);
}

ChildProcess::~ChildProcess() {
  signal(SIGINT);
  reap(0);
}

void ChildProcess::signal(int number) {
  if (running()) ::kill(pid_, number);
}

bool ChildProcess::running() {
  reap(WNOHANG);
  return !status_;
}

bool ChildProcess::succeeded() {
  reap(0);
  return status_ == 0;
}

void ChildProcess::reap(int options) {
  int status = -1;
  if (!status_ && TEMP_FAILURE_RETRY(::waitpid(pid_, &status, options)) != 0) status_ = status;
}

}  // namespace weft::daemon
