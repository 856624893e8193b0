#pragma once

#include <functional>

#include "analysis/gpu/communicators.h"

namespace weft::gpu {

/// Where the peers of a call come from.
enum class Knowledge : std::uint8_t {
  kStated,     ///< The call names them.
  kChannels,   ///< A debug log's rings or trees.
  kRankOrder,  ///< A guess: a ring, or for a tree a chain, in the order of the ranks.
};

/// Calls `visit` once for each peer that these calls sent bytes to.
void expand(const Communicator& communicator, const Calls& calls,
            const std::function<void(Rank peer, Tally sent, Knowledge)>& visit);

}  // namespace weft::gpu
