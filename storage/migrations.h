#pragma once

#include "runtime/embedded_file.h"
#include "storage/sql.h"

namespace weft::storage {

/// storage/migrations/, whose Nth file makes version N of the schema. A released one never changes.
EmbeddedFiles migration_files();

/// Brings the schema up to date within the open transaction, so it is never half migrated.
/// Throws Failure if the server is too old or the schema is from a later release.
void migrate(Connection& sql);

}  // namespace weft::storage
