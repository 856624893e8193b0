#include "daemon/private_postgres.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "daemon/postgres_orphans.h"
#include "daemon/postgres_programs.h"
#include "runtime/failure.h"
#include "runtime/files.h"
#include "runtime/log.h"
#include "runtime/pause.h"
#include "storage/sql.h"

namespace weft::daemon {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

const std::string kOwnDatabase = "or give --database the URL of a running server";

std::string by_descriptor(int fd) { return fmt::format("/proc/self/fd/{}", fd); }

/// Data opens only under the major version that wrote it. New data gets the newest.
fs::path find_programs(const fs::path& data) {
  const auto servers = directories_with("initdb");
  if (!fs::exists(data / "PG_VERSION")) {
    if (!servers.empty()) return servers.rbegin()->second;
    throw Failure(
        fmt::format("no PostgreSQL server of version {} or later is installed", kOldestPostgres),
        "install the postgresql package, " + kOwnDatabase);
  }
  const int version = std::stoi(read_file(data / "PG_VERSION"));
  for (const int candidate : {version, 0}) {
    if (servers.contains(candidate)) return servers.at(candidate);
  }
  throw Failure(
      fmt::format("{} needs PostgreSQL {}, which is not installed", data.string(), version),
      "install it, or convert the data with pg_upgrade");
}

/// PostgreSQL's defaults suit a far smaller flow of writes.
std::string tuning() {
  const std::int64_t memory_mb = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE) >> 20;
  return fmt::format("shared_buffers = {}MB\nmax_wal_size = 4GB\n",
                     std::clamp<std::int64_t>(memory_mb / 16, 128, 4096));
}

/// PostgreSQL refuses to run as root. Data that exists stays with its owner.
std::optional<Account> unprivileged_account(const fs::path& directory) {
  if (::geteuid() != 0) return std::nullopt;
  struct stat status{};
  if (::stat(directory.c_str(), &status) == 0 && status.st_uid != 0) {
    return Account{status.st_uid, status.st_gid};
  }
  for (const char* name : {"postgres", "nobody"}) {
    if (const passwd* user = ::getpwnam(name)) return Account{user->pw_uid, user->pw_gid};
  }
  throw Failure("PostgreSQL cannot run as root, and there is no user 'postgres' or 'nobody'",
                "run weftd as another user, " + kOwnDatabase);
}

}  // namespace

PrivatePostgres::PrivatePostgres(const fs::path& state_directory, const StopSignal& stop)
    : directory_(state_directory / "postgres"),
      log_path_(state_directory / "postgres.log"),
      account_(unprivileged_account(directory_)) {
  open_directory();
  programs_ = find_programs(directory_ / "data");
  if (!fs::exists(directory_ / "data")) initialize();
  supervisor_ = std::jthread{[this](const std::stop_token& token) { supervise(token); }};
  wait_until_ready(stop);
}

std::string PrivatePostgres::url_through(int directory) {
  return fmt::format("host={} port=5432 user=weft dbname=postgres", by_descriptor(directory));
}

void PrivatePostgres::open_directory() {
  ::mkdir(directory_.c_str(), 0700);
  handle_ = FileDescriptor{::open(directory_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  // Whoever reaches the socket is trusted, so the mode is what guards the database.
  const bool usable = handle_ && ::fchmod(handle_.get(), 0700) == 0 &&
                      (!account_ || ::fchown(handle_.get(), account_->uid, account_->gid) == 0);
  if (usable) {
    log_ =
        FileDescriptor{::open(log_path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)};
  }
  if (!log_) {
    throw Failure(
        fmt::format("cannot keep a database in {}: {}", directory_.string(), describe_errno(errno)),
        "run weftd as the user who owns it, " + kOwnDatabase);
  }
}

/// Under another name until it is whole, so that an interrupted first start can simply be repeated.
void PrivatePostgres::initialize() {
  log::info("creating a private database in {}", directory_.string());
  fs::remove_all(directory_ / "draft");
  ChildProcess initdb{
      launch({"initdb", "--pgdata", by_descriptor(ChildProcess::kPassedDescriptor) + "/draft",
              "--username=weft", "--auth-local=trust", "--auth-host=reject", "--encoding=UTF8",
              "--locale=C"})};
  if (!initdb.succeeded()) fail("cannot create the private database");
  std::ofstream{directory_ / "draft/postgresql.conf", std::ios::app} << tuning();
  fs::rename(directory_ / "draft", directory_ / "data");
}

void PrivatePostgres::supervise(const std::stop_token& stop) {
  const std::string here = by_descriptor(ChildProcess::kPassedDescriptor);
  do {
    try {
      end_postgres_orphans(directory_ / "data");
      ChildProcess server{launch({"postgres", "-D", here + "/data", "-k", here, "-p", "5432", "-h",
                                  "", "--log_checkpoints=off", "--log_min_error_statement=panic",
                                  // A backup locks every partition at once.
                                  "--max_locks_per_transaction=1024"})};
      while (server.running()) {
        if (pause_for(200ms, stop)) continue;
        // Asked to shut down in good order while it recovers from a crash, PostgreSQL 15 hangs.
        if (!answers()) server.signal(SIGQUIT);
        return;
      }
    } catch (const std::system_error& error) {
      log::error("{}", error.what());
    }
    ++exits_;
  } while (pause_for(1s, stop));
}

bool PrivatePostgres::answers() const try {
  const storage::Connection probe{url()};
  return true;
} catch (const Unavailable&) {
  return false;
}

void PrivatePostgres::wait_until_ready(const StopSignal& stop) const {
  // After a crash the last server may need a moment to let go. Recovery may take any time.
  constexpr int kMostFalseStarts = 10;
  while (exits_ < kMostFalseStarts) {
    if (answers()) return;
    if (stop.wait_for(50ms)) throw std::runtime_error("stopped while the database was starting");
  }
  fail("the private database does not start");
}

Launch PrivatePostgres::launch(std::vector<std::string> command) const {
  command[0] = programs_ / command[0];
  return {std::move(command), account_, log_.get(), handle_.get()};
}

void PrivatePostgres::fail(const std::string& what) const {
  throw Failure(fmt::format("{} ({})", what, last_complaint(read_file(log_path_))),
                fmt::format("see {}, {}", log_path_.string(), kOwnDatabase));
}

}  // namespace weft::daemon
