#pragma once

#include <cstdint>
#include <vector>

namespace weft::sim {

enum class Pattern : std::uint8_t {
  kRing,      ///< Each to the next.
  kHalo,      ///< Each to its neighbours on the squarest grid that fits, wrapped at the edges.
  kAllToAll,  ///< Each to every other.
  kIncast,    ///< All to the first.
  kPairs,     ///< Each of the first half with its like in the second, both ways.
};

/// The ranks that `rank` sends to, in order and without itself.
std::vector<std::uint32_t> peers_of(Pattern pattern, std::uint32_t rank, std::uint32_t size);

}  // namespace weft::sim
