#include "model/broadcast.h"

#include <algorithm>
#include <set>

namespace weft {

std::string_view to_string(BroadcastAlgorithm algorithm) {
  return kBroadcastAlgorithms.at(static_cast<std::size_t>(algorithm));
}

std::optional<BroadcastAlgorithm> parse_broadcast_algorithm(std::string_view name) {
  const auto* found = std::ranges::find(kBroadcastAlgorithms, name);
  if (found == kBroadcastAlgorithms.end()) return std::nullopt;
  return static_cast<BroadcastAlgorithm>(found - kBroadcastAlgorithms.begin());
}

bool uses_nccl(BroadcastAlgorithm algorithm) {
  return algorithm == BroadcastAlgorithm::kNccl || algorithm == BroadcastAlgorithm::kTwoLevelNccl;
}

std::vector<BroadcastMethod> variants_of(BroadcastAlgorithm algorithm,
                                         std::span<const std::uint64_t> chunks,
                                         std::span<const std::uint32_t> radixes) {
  using enum BroadcastAlgorithm;
  const bool two_levels = algorithm == kTwoLevel || algorithm == kTwoLevelNccl;
  const bool pipelined = algorithm == kPipelinedChain || algorithm == kTopologyChain;
  std::vector<BroadcastMethod> methods;
  if (algorithm == kKnomial) {
    for (const std::uint32_t radix : radixes) methods.push_back({algorithm, 0, radix});
  } else if (!pipelined) {
    methods.push_back({algorithm});
  }
  if (pipelined || two_levels) {
    for (const std::uint64_t chunk : chunks) methods.push_back({algorithm, chunk});
  }
  return methods;
}

RankLayout layout_of(std::span<const std::string> host_by_rank) {
  const std::set<std::string_view> hosts(host_by_rank.begin(), host_by_rank.end());
  RankLayout layout{static_cast<std::uint32_t>(host_by_rank.size()),
                    static_cast<std::uint32_t>(hosts.size())};
  for (std::size_t rank = 1; rank < host_by_rank.size(); ++rank) {
    if (host_by_rank[rank] != host_by_rank[rank - 1]) ++layout.crossings;
  }
  return layout;
}

}  // namespace weft
