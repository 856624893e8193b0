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
  kNone,      ///< No MPI traffic.
  kWrite,     ///< Each client to every server.
  kRead,      ///< Each server to every client.
};

/// The ranks that `rank` sends to, in order and without itself. The last `servers` of the `size`
/// are storage servers.
std::vector<std::uint32_t> peers_of(Pattern pattern, std::uint32_t rank, std::uint32_t size,
                                    std::uint32_t servers = 0);

}  // namespace weft::sim
