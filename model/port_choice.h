#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "model/topology.h"

namespace weft {

/// Which ports a scrape or a rule is about, by the kind of node that they belong to.
enum class PortChoice : std::uint8_t { kAll, kSwitches, kAdapters };

inline constexpr std::array<std::string_view, 3> kPortChoices{"all", "switches", "adapters"};

constexpr bool includes(PortChoice choice, NodeKind kind) {
  return choice == PortChoice::kAll ||
         kind == (choice == PortChoice::kSwitches ? NodeKind::kSwitch : NodeKind::kAdapter);
}

}  // namespace weft
