#pragma once

#include <filesystem>

#include "wire/http_client.h"

namespace weft::cli {

struct HookSettings {
  wire::ServerAddress server;
  std::filesystem::path state_directory = "/var/lib/weft";
};

/// `weft hook`. Slurm requeues the job or drains the node if a hook fails or hangs, so whatever
/// happens this process exits with status 0 within two seconds. Trouble goes to standard error.
void run_hook(const HookSettings& settings) noexcept;

/// `weft sync`: sends what the hooks had to leave in the spool. Throws if some of it stays there.
void run_sync(const HookSettings& settings);

}  // namespace weft::cli
