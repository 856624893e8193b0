#pragma once

#include <span>

#include "model/fabric_view.h"
#include "model/repair.h"

namespace weft::analysis {

/// Whom it would hurt to lose the links at these ports. The view must have its attribution.
/// What stays joined to the most adapter ports counts as the fabric; the rest is cut off.
Impact impact_of(const FabricView& view, std::span<const PortIndex> ports,
                 std::span<const Job> running);

}  // namespace weft::analysis
