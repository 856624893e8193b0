#pragma once

#include <array>
#include <span>
#include <vector>

#include "model/event.h"
#include "model/fabric_view.h"
#include "model/repair.h"

namespace weft::analysis {

/// The kinds of event that rank_cables() goes by.
inline constexpr std::array kCableEventKinds{EventKind::kLinkDown, EventKind::kLinkFlapping,
                                             EventKind::kLinkDegraded, EventKind::kPortErrors};

/// The cables with something against them, the worst first, from past events and from the errors
/// that the devices hold now. docs/health.md gives the scoring. It leaves out jobs, and the names
/// of nodes that are not in the view.
std::vector<SuspectCable> rank_cables(const FabricView& view, std::span<const Event> events);

}  // namespace weft::analysis
