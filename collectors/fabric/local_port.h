#pragma once

#include <optional>
#include <string>

namespace weft::fabric {

/// A port of one of this host's adapters.
struct LocalPort {
  std::string adapter;
  int number = 0;
};

/// Like `mlx5_0 port 1`.
std::string to_string(const LocalPort& port);

/// The first active InfiniBand port among those that fit: an empty `adapter` or `number` fits all.
/// Throws Failure, about the port that came closest.
LocalPort choose_local_port(const std::string& adapter, std::optional<int> number);

}  // namespace weft::fabric
