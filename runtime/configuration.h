#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/settings.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace weft {

inline constexpr const char* kUsualConfigFile = "/etc/weft/weft.toml";

/// Makes a program's options into settings. A flag such as `--state-dir` comes first, then the
/// variable PREFIX_STATE_DIR, then the key `state_dir` in the program's section of the file.
/// Whatever reads throws Failure.
class Configuration {
 public:
  struct Place {
    std::string section;              ///< Empty for the top of the file, which is weftd's.
    std::string prefix;               ///< Of its variables.
    std::vector<std::string> tables;  ///< Keys that have no flag.
    /// The setting whose value names a table within the section, which overrides the rest.
    std::string instance;
  };

  /// The options that `app` has by now are the settings. Adds `--config` and `--check-config`.
  Configuration(CLI::App& app, Place place);

  // The rest is for when the arguments have been parsed.

  /// Reads the file afresh.
  Settings load();
  /// Gives the options that had no flag their values, and so has them checked. Call it once.
  void apply(const Settings& settings);

  bool only_checking() const { return only_checking_; }
  /// Says that all is well, and returns the exit status.
  int report_check() const;

 private:
  std::vector<Settings::Entry> overrides() const;
  Settings own_part(const Settings& file) const;

  CLI::App& app_;
  Place place_;
  std::vector<std::string> keys_{"log_level"};
  std::string file_;
  bool only_checking_ = false;
  std::optional<std::vector<Settings::Entry>> overrides_;
};

/// For `weft`, which has no `--config`: gives the options of add_server_options() that are unset
/// their values from `[client]`, in WEFT_CONFIG or else the usual file, if that exists.
void apply_client_section(CLI::App& app);

}  // namespace weft
