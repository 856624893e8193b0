#pragma once

#include <filesystem>

#include "web/access.h"

namespace weft::daemon {

/// Reads admin.token, viewer.token and ingest.token, and first writes a new one for any that is
/// missing. Throws Failure.
web::Tokens load_tokens(const std::filesystem::path& state_directory);

}  // namespace weft::daemon
