#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/usage.h"

namespace weft::node {

/// The totals in a client's `stats` file. Empty if the text is not such a file.
std::optional<LustreIo> parse_lustre_stats(std::string_view text);

/// Follows what this host reads and writes on all its Lustre mounts. For one thread at a time.
class LustreMeter {
 public:
  /// Each directory is like /sys/kernel/debug/lustre/llite, and need not exist.
  explicit LustreMeter(std::vector<std::string> directories)
      : directories_(std::move(directories)) {}

  /// The bytes since the last call, on the mounts that could be read both times. Empty if none
  /// could.
  std::optional<LustreIo> advance();

 private:
  std::vector<std::string> directories_;
  std::map<std::string, LustreIo> totals_;  ///< By mount.
};

}  // namespace weft::node
