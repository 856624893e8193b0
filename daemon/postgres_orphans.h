#pragma once

#include <filesystem>

namespace weft::daemon {

/// Kills the processes that a dead postmaster has left in that data directory. One that waits for a
/// lock of another that was killed never ends, and no new server starts beside it.
void end_postgres_orphans(const std::filesystem::path& data);

}  // namespace weft::daemon
