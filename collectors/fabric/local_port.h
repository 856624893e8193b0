#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/guid.h"

namespace weft::fabric {

/// A port of one of this host's adapters.
struct LocalPort {
  std::string adapter;
  int number = 0;

  bool operator==(const LocalPort&) const = default;
};

/// This host's way into a subnet. XDR adapters show one cable as two devices, and others as one.
struct Attachment {
  LocalPort smps;
  LocalPort counters;
  Guid port_guid;
  std::vector<std::uint16_t> partition_keys;  ///< Of `counters`, by index.

  /// Where this partition is in the table, as a full member if possible. Throws Failure.
  int partition_index(std::uint16_t key) const;
};

/// Like `mlx5_0 port 1`.
std::string to_string(const LocalPort& port);

/// The first active InfiniBand port among those that fit: an empty `adapter` or `number` fits all.
/// Throws Failure, about the port that came closest.
Attachment choose_local_port(const std::string& adapter, std::optional<int> number);

}  // namespace weft::fabric
