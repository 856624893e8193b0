#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "model/broadcast.h"

// Each algorithm as the messages that one rank exchanges, so that they can be checked without MPI.

namespace weft::bcast {

struct Transfer {
  int peer = 0;
  std::size_t offset = 0;
  std::size_t bytes = 0;
};

/// Its transfers run at once, and all end before the next round begins.
struct Round {
  std::vector<Transfer> receives;
  std::vector<Transfer> sends;
};

using Plan = std::vector<Round>;

/// The ranks in the orders that the algorithms need. Each order begins with the root.
struct Orders {
  /// An address names a rank's switches and then its host, with dots between: `spine.leaf2.n17`.
  Orders(std::span<const std::string> address_by_rank, int root, int own_rank);

  int rank;
  std::vector<int> by_number;
  std::vector<int> by_place;    ///< Ranks that share a host or a switch come together.
  std::vector<int> leaders;     ///< The first of each host in `by_place`.
  std::vector<int> neighbours;  ///< Those on this rank's host, its leader first.
};

/// What goes through MPI's sends and receives: nothing for the library's or NCCL's broadcast, and
/// the outer level alone where NCCL is the inner one.
Plan plan_for(const BroadcastMethod& method, const Orders& orders, std::size_t bytes);

}  // namespace weft::bcast
