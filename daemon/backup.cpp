#include "daemon/backup.h"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

#include "daemon/postgres_tools.h"
#include "runtime/failure.h"
#include "storage/migrations.h"

namespace weft::daemon {
namespace {

namespace fs = std::filesystem;
using storage::Connection;
using storage::kReplacedSchema;

bool exists(Connection& sql, const std::string& function, const std::string& name) {
  return !sql.query("SELECT " + function + "($1)", {name})[0][0].is_null();
}

/// A weftd that has only been started has stored nothing worth keeping.
bool holds_data(Connection& sql) {
  for (const std::string table : {"fabrics", "jobs", "labels", "thresholds", "silences"}) {
    if (exists(sql, "to_regclass", table) &&
        !sql.query("SELECT FROM " + table + " LIMIT 1").empty()) {
      return true;
    }
  }
  return false;
}

void check_is_archive(const fs::path& file) {
  std::ifstream stream{file};
  if (!stream) {
    throw Failure(fmt::format("cannot read {}: {}", file.string(), describe_errno(errno)),
                  "name a file from weft backup");
  }
  std::string magic(5, '\0');
  if (!stream.read(magic.data(), std::ssize(magic)) || magic != "PGDMP") {
    throw Failure(file.string() + " is no backup", "name a file from weft backup");
  }
}

/// Reads the rows of `migrations` from the script that would restore them.
std::vector<std::string> migrations_in(PostgresTools& tools, const fs::path& file) {
  std::istringstream script{tools.run(
      {"pg_restore", "--data-only", "--schema=weft", "--table=migrations", "--file=-", file},
      "cannot read " + file.string())};
  std::map<int, std::string> by_version;
  for (std::string line; std::getline(script, line);) {
    int version = 0;
    std::string name;
    if (std::istringstream{line} >> version >> name) by_version[version] = name;
  }
  if (by_version.empty()) {
    throw Failure(file.string() + " holds no database of Weft's", "name a file from weft backup");
  }
  std::vector<std::string> names;
  names.reserve(by_version.size());
  for (const auto& [version, name] : by_version) names.push_back(name);
  return names;
}

/// Leaves an empty schema, and what was in it under another name.
void set_aside(Connection& sql) {
  if (exists(sql, "to_regnamespace", "weft")) {
    // The user may own an empty schema without having the right to create one.
    if (sql.query("SELECT FROM pg_class WHERE relnamespace = 'weft'::regnamespace").empty()) {
      return sql.commit();
    }
    sql.query("ALTER SCHEMA weft RENAME TO " + kReplacedSchema);
  }
  sql.query("CREATE SCHEMA weft");
  sql.commit();
}

void put_back(Connection& sql) {
  if (exists(sql, "to_regnamespace", kReplacedSchema)) {
    sql.query("DROP SCHEMA IF EXISTS weft CASCADE");
    sql.query("ALTER SCHEMA " + kReplacedSchema + " RENAME TO weft");
  }
  sql.commit();
}

}  // namespace

void back_up(const Settings& settings, const fs::path& file) {
  if (fs::exists(file) && !fs::is_regular_file(file)) {
    throw Failure(file.string() + " is not a plain file", "name the file to write");
  }
  PostgresTools tools{settings, PostgresTools::Use::kBesideWeftd};
  if (!exists(tools.sql(), "to_regclass", "migrations")) {
    throw Failure(tools.name() + " holds nothing of Weft's", "name the one that weftd uses");
  }
  tools.sql().commit();
  // An earlier backup of that name must last until this one is whole.
  std::string draft = fs::absolute(file).string() + ".draft-XXXXXX";
  if (!FileDescriptor{::mkstemp(draft.data())}) {
    throw Failure(fmt::format("cannot write {}: {}", file.string(), describe_errno(errno)),
                  "choose another place");
  }
  try {
    // Most of it is compressed already. The lowest level still brings zlib's checksums.
    tools.run({"pg_dump", "--format=custom", "--compress=1", "--schema=weft", "--no-password",
               "--file=" + draft, tools.dbname()},
              "cannot back up " + tools.name());
    fs::rename(draft, file);
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
  fmt::print("Backed up {} to {}, in {:.1f} MB.\n", tools.name(), file.string(),
             static_cast<double>(fs::file_size(file)) / 1e6);
}

void restore_backup(const Settings& settings, const fs::path& file, bool replace) {
  check_is_archive(file);
  PostgresTools tools{settings, PostgresTools::Use::kAlone};
  Connection& sql = tools.sql();
  storage::check_migrations(migrations_in(tools, fs::absolute(file)), file.string());
  // A weftd that starts meanwhile waits here.
  sql.query("SELECT pg_advisory_lock(hashtext('weft migrations'))");
  put_back(sql);
  if (!replace && holds_data(sql)) {
    throw Failure(tools.name() + " holds data", "add --replace to put the backup in its place");
  }
  set_aside(sql);
  try {
    tools.run({"pg_restore", "--single-transaction", "--schema=weft", "--no-owner",
               "--no-privileges", "--no-password", tools.dbname(), fs::absolute(file)},
              "cannot restore " + file.string() + ", and nothing was changed");
  } catch (...) {
    put_back(sql);
    throw;
  }
  sql.query("DROP SCHEMA IF EXISTS " + kReplacedSchema + " CASCADE");
  sql.commit();
  sql.query("ANALYZE");
  sql.commit();
  fmt::print("Restored {} into {}.\n", file.string(), tools.name());
}

}  // namespace weft::daemon
