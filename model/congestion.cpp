#include "model/congestion.h"

#include <algorithm>
#include <array>

namespace weft {
namespace {

constexpr std::array<std::string_view, 4> kKinds{"incast", "oversubscribed", "slow_receiver",
                                                 "degraded_link"};

}  // namespace

std::string_view to_string(RootKind kind) { return kKinds.at(std::size_t(kind)); }

std::optional<RootKind> parse_root_kind(std::string_view name) {
  const auto* found = std::ranges::find(kKinds, name);
  if (found == kKinds.end()) return std::nullopt;
  return static_cast<RootKind>(found - kKinds.begin());
}

}  // namespace weft
