#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace weft::analysis {

/// Bytes between two blocks of ranks, each of which fills one host.
struct BlockTraffic {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  double bytes = 0;
};

struct RankOrder {
  std::vector<std::uint32_t> hosts;  ///< For each block, the block whose host it should take.
  // The bytes that pass between switches.
  double before = 0;
  double after = 0;
};

/// Packs the blocks that talk most under the same switch. `switches` has the switch of each block's
/// present host. The order is a good one and seldom the best, and may be worse than the present.
RankOrder find_rank_order(std::span<const std::uint32_t> switches,
                          std::span<const BlockTraffic> traffic);

}  // namespace weft::analysis
