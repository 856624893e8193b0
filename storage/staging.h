#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/records.h"
#include "storage/sharding.h"

// From sweeps, which hold a sample of every port, to blocks, which hold a shard's samples by port.

namespace weft::storage {

struct StagedMinute {
  TimeRange times;        ///< Of its first and last sample.
  Milliseconds period{};  ///< The longest of its sweeps'.
  std::vector<Shard> shards;
  std::vector<std::string> blocks;  ///< One for each of `shards`.
};

std::vector<StagedMinute> encode_by_minute(std::span<const Sweep* const> sweeps,
                                           const Sharding& sharding);

}  // namespace weft::storage
