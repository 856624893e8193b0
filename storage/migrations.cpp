#include "storage/migrations.h"

#include "runtime/failure.h"
#include "runtime/log.h"

namespace weft::storage {
namespace {

void check_server(Connection& sql) {
  const Row server = sql.query(
      "SELECT current_setting('server_version_num'), current_setting('server_version'),"
      " current_setting('server_encoding')")[0];
  if (server[0].integer() < 150000) {
    throw Failure("the database runs PostgreSQL " + server[1].text(), "Weft needs 15 or later");
  }
  if (server[2].text() != "UTF8" && server[2].text() != "SQL_ASCII") {
    throw Failure("the database's encoding is " + server[2].text(),
                  "create it with ENCODING 'UTF8'");
  }
}

}  // namespace

void migrate(Connection& sql) {
  check_server(sql);
  sql.query("SELECT pg_advisory_xact_lock(hashtext('weft migrations'))");
  // IF NOT EXISTS would ask for the right to create schemas even where an admin has made this one.
  if (sql.query("SELECT to_regnamespace('weft')")[0][0].is_null()) sql.query("CREATE SCHEMA weft");
  sql.query(
      "CREATE TABLE IF NOT EXISTS migrations (version integer PRIMARY KEY, name text NOT NULL,"
      " applied timestamptz NOT NULL DEFAULT now())");

  const EmbeddedFiles files = migration_files();
  auto version = static_cast<std::size_t>(
      sql.query("SELECT coalesce(max(version), 0) FROM migrations")[0][0].integer());
  if (version > files.size()) {
    throw Failure(fmt::format("the database has schema version {}, and this weftd knows up to {}",
                              version, files.size()),
                  "run the newer release that wrote it");
  }
  for (const EmbeddedFile& file : files.subspan(version)) {
    sql.run_script(file.contents);
    sql.query("INSERT INTO migrations (version, name) VALUES ($1, $2)",
              {++version, std::string{file.name}});
    log::info("applied the migration {}", file.name);
  }
}

}  // namespace weft::storage
