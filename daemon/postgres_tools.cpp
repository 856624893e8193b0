#include "daemon/postgres_tools.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "daemon/postgres_programs.h"
#include "runtime/clock.h"
#include "runtime/failure.h"
#include "runtime/files.h"
#include "storage/address.h"

namespace weft::daemon {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

FileDescriptor open_directory(const fs::path& path) {
  return FileDescriptor{::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)};
}

/// How long a tool has been at work, on a terminal only.
class Ticker {
 public:
  explicit Ticker(std::string tool) : tool_(std::move(tool)) {}
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;
  ~Ticker() {
    if (shown_ > 0s) std::fputs("\r\x1b[K", stderr);
  }

  void tick() {
    const auto elapsed = std::chrono::floor<std::chrono::seconds>(now() - began_);
    if (elapsed == shown_ || ::isatty(STDERR_FILENO) == 0) return;
    shown_ = elapsed;
    fmt::print(stderr, "\r{} has been at work for {} s", tool_, elapsed.count());
  }

 private:
  std::string tool_;
  Time began_ = now();
  std::chrono::seconds shown_{};
};

}  // namespace

PostgresTools::PostgresTools(const Settings& settings, Use use) {
  if (const auto url = settings.text("database")) {
    open_external(storage::with_failover(*url, storage::Wanted::kPrimary));
  } else {
    open_private(state_directory_from(settings), use);
  }
  const storage::Row server = sql_->query(
      "SELECT current_setting('server_version_num')::integer / 10000, current_database(),"
      " EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database()"
      "  AND application_name = 'weftd' AND pid <> pg_backend_pid())")[0];
  sql_->commit();
  version_ = static_cast<int>(server[0].integer());
  if (!settings.has("database")) return;
  name_ = fmt::format("the database '{}'", server[1].text());
  if (use == Use::kAlone && server[2].boolean()) {
    throw Failure("a weftd is using " + name_, "stop it first");
  }
}

void PostgresTools::open_external(const std::string& url) try {
  sql_.emplace(url);
  const auto [keywords, password] = storage::split_password(url);
  dbname_ = "--dbname=" + keywords;
  if (password) environment_.push_back("PGPASSWORD=" + *password);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (variable.starts_with("PG") || variable.starts_with("HOME=") ||
        variable.starts_with("KRB5")) {
      environment_.emplace_back(variable);
    }
  }
  socket_directory_ = open_directory("/");
} catch (const Unavailable& cause) {
  throw Failure(std::string{"the database is unavailable: "} + cause.what(), "check --database");
}

void PostgresTools::open_private(const fs::path& state, Use use) {
  name_ = "the private database in " + state.string();
  dbname_ = "--dbname=" + PrivatePostgres::url_through(ChildProcess::kPassedDescriptor);
  if (use == Use::kBesideWeftd) {
    if (::access((state / "postgres/data").c_str(), F_OK) != 0) {
      throw Failure(fmt::format("cannot find {}: {}", name_, describe_errno(errno)),
                    "run this as weftd's user, with its --state-dir, --database or --config");
    }
    socket_directory_ = open_directory(state / "postgres");
    try {
      sql_.emplace(PrivatePostgres::url_through(socket_directory_.get()));
      return;
    } catch (const Unavailable&) {  // NOLINT(bugprone-empty-catch): it is started below.
    }
  }
  try {
    claim_ = claim_state_directory(state, "weftd");
  } catch (const Failure&) {
    if (::access((state / "weftd.lock").c_str(), W_OK) != 0) throw;
    throw Failure("a weftd is using " + name_,
                  use == Use::kAlone
                      ? "stop it first"
                      : "try again when that answers, or give its --database if it has another");
  }
  sql_.emplace(postgres_.emplace(state, stop_).url());
  socket_directory_ = open_directory(state / "postgres");
}

/// An older pg_dump refuses the server, and a newer pg_restore may use settings that it lacks.
fs::path PostgresTools::find(const std::string& tool) {
  const auto directories = directories_with(tool);
  auto best = directories.lower_bound(version_);
  if (best == directories.end()) best = directories.find(0);
  if (best != directories.end()) return best->second / tool;
  throw Failure(fmt::format("there is no {} for PostgreSQL {}", tool, version_),
                fmt::format("install postgresql-client-{}", version_));
}

std::string PostgresTools::run(std::vector<std::string> command, const std::string& failure) {
  Ticker ticker{command[0]};
  command[0] = find(command[0]);
  const FileDescriptor output{::memfd_create("output", MFD_CLOEXEC)};
  ChildProcess tool{{.command = std::move(command),
                     .output = output.get(),
                     .passed = socket_directory_.get(),
                     .environment = environment_}};
  while (tool.running()) {
    if (stop_.wait_for(20ms)) throw std::runtime_error(failure + ": interrupted");
    ticker.tick();
  }
  std::string printed = read_file(fmt::format("/proc/self/fd/{}", output.get()));
  if (tool.succeeded()) return printed;
  throw std::runtime_error(fmt::format("{} ({})", failure, last_complaint(printed)));
}

}  // namespace weft::daemon
