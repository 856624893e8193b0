#pragma once

#include <string>
#include <vector>

#include "runtime/embedded_file.h"
#include "storage/sql.h"

namespace weft::storage {

/// Where a restore keeps the schema that it replaces, until the new one is whole.
inline const std::string kReplacedSchema = "weft_replaced";

/// storage/migrations/, whose Nth file makes version N of the schema. A released one never changes.
EmbeddedFiles migration_files();

/// Throws Failure unless `applied`, the names by version from 1, is how this release's list begins.
/// `subject` is what has them, such as "the database".
void check_migrations(const std::vector<std::string>& applied, const std::string& subject);

/// Brings the schema up to date within the open transaction, so weftd never leaves it half
/// migrated. Throws Failure if something else has, the server is too old, or the schema is from a
/// later release.
void migrate(Connection& sql);

}  // namespace weft::storage
