#pragma once

#include <filesystem>

#include "daemon/settings.h"

// A backup is pg_dump's archive of the schema: see docs/formats/backup.md. Both functions print
// what they did, and change nothing if they throw.

namespace weft::daemon {

/// Of one moment, whether weftd runs or not.
void back_up(const Settings& settings, const std::filesystem::path& file);

/// Refuses a database that a weftd is using and, unless `replace`, one that holds data.
void restore_backup(const Settings& settings, const std::filesystem::path& file, bool replace);

}  // namespace weft::daemon
