#pragma once

#include "tools/sim/fabric.h"
#include "tools/sim/mad.h"

namespace weft::sim {

/// Replaces an SMP with the answer of the device that it reached. Sets are refused.
void answer_subnet_management(const Fabric& fabric, Arrival at, Elapsed moment, Mad& packet);

// Parts of its answers that others repeat. `data` must hold zeros.
void write_node_info(const Fabric& fabric, Arrival at, Bytes data);
void write_node_description(const Node& node, Bytes data);
std::uint32_t capability_mask(const Fabric& fabric, Arrival at);

inline constexpr std::uint64_t kSubnetPrefix = 0xfe80'0000'0000'0000;

}  // namespace weft::sim
