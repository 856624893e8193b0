#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace weft::daemon {

struct Account {
  uid_t uid = 0;
  gid_t gid = 0;
};

struct Launch {
  std::vector<std::string> command;      ///< Starting with the program's full path.
  std::optional<Account> account;        ///< To run as, if not this process's.
  int output = -1;                       ///< Becomes standard output and standard error.
  int passed = -1;                       ///< Becomes ChildProcess::kPassedDescriptor.
  std::vector<std::string> environment;  ///< As NAME=VALUE, beside a plain PATH and locale.
};

/// A program in a session of its own, with an environment of its own. It is sent SIGINT when this
/// object is destroyed, and also when the thread that made it ends, even by `kill -9`.
class ChildProcess {
 public:
  static constexpr int kPassedDescriptor = 3;

  explicit ChildProcess(const Launch& launch);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  /// Waits for it to end.
  ~ChildProcess();

  bool running();
  /// Does nothing if it has ended.
  void signal(int number);
  /// Waits for it to end, and says whether its status was 0.
  bool succeeded();

 private:
  void reap(int options);

  pid_t pid_;
  std::optional<int> status_;
};

}  // namespace weft::daemon
