#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <thread>

#include "daemon/child_process.h"
#include "runtime/file_descriptor.h"
#include "runtime/stop_signal.h"

namespace weft::daemon {

/// A PostgreSQL server in STATE/postgres, reached only by a socket in that private directory. It is
/// restarted if it dies, and ends with this object or this process.
///
/// Both sides name the directory by an open descriptor, as /proc/self/fd/N. That gets round two
/// limits: under root the server runs as another user, who may not be able to cross the directories
/// above, and a socket's path holds only 107 bytes.
class PrivatePostgres {
 public:
  /// Creates the database on first use, and returns when it answers. Throws Failure.
  PrivatePostgres(const std::filesystem::path& state_directory, const StopSignal& stop);

  /// For libpq, in this process only.
  std::string url() const { return url_through(handle_.get()); }
  /// The same for a process that has STATE/postgres open as the descriptor `directory`.
  static std::string url_through(int directory);

 private:
  void open_directory();
  void initialize();
  void supervise(const std::stop_token& stop);
  bool answers() const;
  void wait_until_ready(const StopSignal& stop) const;
  Launch launch(std::vector<std::string> command) const;
  [[noreturn]] void fail(const std::string& what) const;

  std::filesystem::path directory_;
  std::filesystem::path log_path_;
  std::filesystem::path programs_;
  std::optional<Account> account_;
  FileDescriptor handle_;
  FileDescriptor log_;
  std::atomic<int> exits_ = 0;
  std::jthread supervisor_;
};

}  // namespace weft::daemon
