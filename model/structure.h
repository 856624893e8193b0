#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/topology.h"

// The shape of a fabric, which no device reports: it is inferred from the cabling.

namespace weft {

/// 1 for a leaf switch, 2 for the switches above leaves, and so on; 0 for other kinds of node.
using Tier = std::uint8_t;

/// By NodeIndex. Every switch gets a tier, however irregular the fabric.
std::vector<Tier> infer_tiers(const Topology& topology);

/// A director: one enclosure whose chips are switches of their own.
struct Chassis {
  Guid guid;
  std::string name;  ///< What its chips' names have in common.
  std::vector<NodeIndex> chips;
};

/// `names` is by NodeIndex.
std::vector<Chassis> find_chassis(const Topology& topology, std::span<const std::string> names);

}  // namespace weft
