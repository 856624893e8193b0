#include "daemon/postgres_orphans.h"

#include <csignal>
#include <cstdlib>
#include <fstream>

#include "runtime/log.h"

namespace weft::daemon {
namespace {

namespace fs = std::filesystem;

/// Each of a server's processes has its data as the working directory.
bool is_postgres_in(const fs::path& data, pid_t pid) {
  const fs::path process = fs::path{"/proc"} / std::to_string(pid);
  std::string program;
  std::ifstream{process / "comm"} >> program;
  std::error_code gone;
  return program == "postgres" && fs::equivalent(process / "cwd", data, gone);
}

}  // namespace

void end_postgres_orphans(const fs::path& data) {
  pid_t postmaster = 0;
  std::ifstream{data / "postmaster.pid"} >> postmaster;
  if (is_postgres_in(data, std::abs(postmaster))) return;  // Negative in single-user mode.
  for (const fs::path& entry : fs::directory_iterator{"/proc"}) {
    const auto pid = static_cast<pid_t>(std::strtol(entry.filename().c_str(), nullptr, 10));
    if (pid <= 0 || !is_postgres_in(data, pid)) continue;
    log::warning("ending process {}, which the private database's last server left behind", pid);
    ::kill(pid, SIGKILL);
  }
}

}  // namespace weft::daemon
