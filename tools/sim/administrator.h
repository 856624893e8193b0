#pragma once

#include <vector>

#include "tools/sim/fabric.h"
#include "tools/sim/mad.h"

namespace weft::sim {

/// The subnet administrator's answer: ClassPortInfo, NodeRecords or PathRecords. A table comes
/// whole, as the kernel hands over a transfer of several packets.
std::vector<std::uint8_t> answer_administration(const Fabric& fabric, const Mad& request);

}  // namespace weft::sim
