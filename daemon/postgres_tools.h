#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/private_postgres.h"
#include "daemon/settings.h"
#include "storage/sql.h"

namespace weft::daemon {

/// The database that the settings name, with pg_dump and pg_restore to use on it. A private one is
/// started for as long as this lives, unless a weftd has it running. Everything throws Failure.
class PostgresTools {
 public:
  /// kAlone keeps weftd away, and creates a private database if there is none.
  enum class Use : std::uint8_t { kBesideWeftd, kAlone };

  PostgresTools(const Settings& settings, Use use);

  storage::Connection& sql() { return *sql_; }
  /// For messages, with no password.
  const std::string& name() const { return name_; }
  /// The argument that leads a tool to the database.
  const std::string& dbname() const { return dbname_; }

  /// Returns what the tool printed. If it fails, the message begins with `failure`.
  std::string run(std::vector<std::string> command, const std::string& failure);

 private:
  void open_external(const std::string& url);
  void open_private(const std::filesystem::path& state, Use use);
  std::filesystem::path find(const std::string& tool);

  StopSignal stop_;
  FileDescriptor claim_;
  std::optional<PrivatePostgres> postgres_;
  FileDescriptor socket_directory_;
  std::optional<storage::Connection> sql_;
  int version_ = 0;
  std::string name_;
  std::string dbname_;
  std::vector<std::string> environment_;
};

}  // namespace weft::daemon
