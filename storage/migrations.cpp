#include "storage/migrations.h"

#include "runtime/failure.h"
#include "runtime/log.h"

namespace weft::storage {
namespace {

const std::string kMend =
    "put a backup in its place with weft restore --replace, or start afresh with DROP SCHEMA weft "
    "CASCADE";

/// Partitions come and go.
const std::string kRelations =
    "SELECT relname::text FROM pg_class WHERE relnamespace = 'weft'::regnamespace"
    " AND relkind IN ('r', 'p', 'v') AND NOT relispartition";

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

bool has_schema(Connection& sql, const std::string& name) {
  return !sql.query("SELECT to_regnamespace($1)", {name})[0][0].is_null();
}

/// A version that was skipped has an empty name.
std::vector<std::string> applied_migrations(Connection& sql) {
  std::vector<std::string> names;
  for (const Row& row : sql.query("SELECT version, name FROM migrations ORDER BY version")) {
    if (row[0].integer() != std::ssize(names) + 1) names.emplace_back();
    names.push_back(row[1].text());
  }
  return names;
}

void check_relations(Connection& sql, std::size_t version) {
  const Rows missing =
      sql.query("SELECT unnest(relations) FROM migrations WHERE version = $1 EXCEPT " + kRelations +
                    " ORDER BY 1",
                {version});
  if (missing.empty()) return;
  throw Failure(
      fmt::format("the database is half migrated: it has schema version {}, but no weft.{}",
                  version, missing[0][0].text()),
      kMend);
}

void apply(Connection& sql, std::size_t version, const EmbeddedFile& file) {
  std::vector<std::string> foreign;
  for (const Row& row :
       sql.query(kRelations +
                 " AND relname <> 'migrations' EXCEPT SELECT unnest(relations) FROM migrations")) {
    foreign.push_back(row[0].text());
  }
  try {
    sql.run_script(file.contents);
  } catch (const SqlError& cause) {
    throw Failure(fmt::format("the migration {} does not fit the database, which may be half "
                              "migrated, and nothing was changed ({})",
                              file.name, cause.what()),
                  "remove what is in its way, or " + kMend);
  }
  sql.query("INSERT INTO migrations (version, name, relations) VALUES ($1, $2, ARRAY(" +
                kRelations + " AND relname <> ALL($3::text[]) ORDER BY 1))",
            {version, std::string{file.name}, foreign});
}

}  // namespace

void check_migrations(const std::vector<std::string>& applied, const std::string& subject) {
  const EmbeddedFiles files = migration_files();
  if (applied.size() > files.size()) {
    throw Failure(
        fmt::format("{} has a newer schema than this release, whose last version is {}", subject,
                    files.size()),
        "run the newer release that wrote it, or restore a backup from before the upgrade");
  }
  for (std::size_t i = 0; i < applied.size(); ++i) {
    if (applied[i] == files[i].name) continue;
    throw Failure(fmt::format("{} is half migrated: it lacks {}, and has later versions", subject,
                              files[i].name),
                  kMend);
  }
}

void migrate(Connection& sql) {
  check_server(sql);
  sql.query("SELECT pg_advisory_xact_lock(hashtext('weft migrations'))");
  if (has_schema(sql, kReplacedSchema)) {
    throw Failure("a restore into this database is under way, or was interrupted",
                  "let it finish, or run weft restore --replace again");
  }
  // IF NOT EXISTS would ask for the right to create schemas even where an admin has made this one.
  if (!has_schema(sql, "weft")) sql.query("CREATE SCHEMA weft");
  sql.query(
      "CREATE TABLE IF NOT EXISTS migrations (version integer PRIMARY KEY, name text NOT NULL,"
      " applied timestamptz NOT NULL DEFAULT now(), relations text[] NOT NULL DEFAULT '{}')");

  const std::vector<std::string> applied = applied_migrations(sql);
  check_migrations(applied, "the database");
  check_relations(sql, applied.size());
  const EmbeddedFiles files = migration_files();
  for (std::size_t done = applied.size(); done < files.size(); ++done) {
    apply(sql, done + 1, files[done]);
  }
  if (applied.size() < files.size()) {
    log::info("migrated the schema from version {} to {}", applied.size(), files.size());
  }
}

}  // namespace weft::storage
