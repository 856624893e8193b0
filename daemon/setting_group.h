#pragma once

#include <string>
#include <vector>

#include "runtime/settings.h"

namespace weft::daemon {

/// When a change to a setting takes effect.
enum class Takes : std::uint8_t { kRestart, kReload };

/// `keep_raw` is a key in the file, the flag `--keep-raw` and the variable WEFTD_KEEP_RAW.
struct Setting {
  std::string key;
  std::string type;   ///< For --help, like `DURATION`. Empty for tables, which only the file has.
  std::string usual;  ///< For --help.
  std::string help;
  Takes takes = Takes::kRestart;
};

/// The settings of one part of weftd.
struct SettingGroup {
  std::string title;
  std::vector<Setting> settings;
  /// Reads them all, and the files that they name, but changes nothing. Throws Failure.
  void (*check)(const Settings&);
};

}  // namespace weft::daemon
