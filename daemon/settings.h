#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace weft::daemon {

inline constexpr const char* kDefaultListen = "127.0.0.1:9810";
inline constexpr const char* kDefaultStateDirectory = "/var/lib/weft";

/// Each is a flag, and a key in the configuration file.
struct Settings {
  std::optional<std::string> listen;
  std::optional<std::string> state_dir;
  std::optional<std::string> database;  ///< Without it, weftd runs its own.
};

/// Takes from a TOML file the settings that are not set yet. Throws Failure, naming the line.
void fill_from_file(Settings& settings, const std::filesystem::path& file);

}  // namespace weft::daemon
