#pragma once

#include "collectors/mpi/backend/library.h"
#include "collectors/mpi/backend/members.h"

namespace weft::mpi {

struct Communicator {
  Members peers;  ///< Those that a rank argument names: the remote group, if there is one.
  int rank = 0;
  int local_size = 0;
  bool is_inter = false;
  Members neighbours;         ///< If it has a topology: the positions that this rank sends to.
  segment::Offset group = 0;  ///< Its record, once a collective has needed one. Live.
};

/// Asks the library at first use, and remembers. The handle must be one that a call has just
/// accepted. Null if there is no memory. Any thread may call these.
Communicator* describe(MPI_Comm comm);
/// A window's has only its peers.
Communicator* describe_window(MPI_Win window);

/// Call it before the library frees a handle, which it may then use again.
void forget(std::uint64_t handle);

inline WorldRank world_rank(MPI_Comm comm, int rank) {
  if (rank < 0) return kNoPeer;
  if (comm == real.world) return rank;
  const Communicator* communicator = describe(comm);
  return communicator == nullptr ? kNoPeer : communicator->peers.at(rank);
}

}  // namespace weft::mpi
