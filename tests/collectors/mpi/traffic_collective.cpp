#include "tests/collectors/mpi/traffic.h"

namespace {

using PerRank = std::array<int, kRanks>;

constexpr PerRank kCounts{1, 2, 3, 4};
constexpr PerRank kPlaces{0, 64, 128, 192};

/// Runs a collective in its blocking form, and again in its non-blocking one.
template <typename Blocking, typename Immediate, typename... Arguments>
void both(Blocking blocking, Immediate immediate, Arguments... arguments) {
  blocking(arguments...);
  MPI_Request request{};
  immediate(arguments..., &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void* in_place() { return MPI_IN_PLACE; }  // NOLINT(performance-no-int-to-ptr)

/// Insignificant arguments are null, so that reading them would be noticed.
void rooted(void* from, void* into, MPI_Comm comm) {
  constexpr int kRoot = 1;
  const int rank = rank_in(comm);
  const bool is_root = rank == kRoot;
  MPI_Datatype at_root = is_root ? MPI_INT : MPI_DATATYPE_NULL;
  MPI_Datatype elsewhere = is_root ? MPI_DATATYPE_NULL : MPI_INT;
  const int* counts = is_root ? kCounts.data() : nullptr;
  const int* places = is_root ? kPlaces.data() : nullptr;
  void* own = is_root ? in_place() : from;

  both(MPI_Bcast, MPI_Ibcast, into, 5, MPI_INT, kRoot, comm);
  both(MPI_Reduce, MPI_Ireduce, from, into, 6, MPI_INT, MPI_SUM, kRoot, comm);
  both(MPI_Gather, MPI_Igather, own, 7, elsewhere, into, 7, at_root, kRoot, comm);
  both(MPI_Gatherv, MPI_Igatherv, own, rank + 1, elsewhere, into, counts, places, at_root, kRoot,
       comm);
  both(MPI_Scatter, MPI_Iscatter, from, 8, at_root, into, 8, MPI_INT, kRoot, comm);
  both(MPI_Scatterv, MPI_Iscatterv, from, counts, places, at_root, into, rank + 1, MPI_INT, kRoot,
       comm);
}

void between_groups(void* from, void* into) {
  // World rank 3 alone, against 0, 1 and 2.
  const int rank = rank_in(MPI_COMM_WORLD);
  const bool alone = rank == 3;
  MPI_Comm side{};
  MPI_Comm bridge{};
  MPI_Comm_split(MPI_COMM_WORLD, alone ? 1 : 0, rank, &side);
  MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, alone ? 0 : 3, 7, &bridge);
  if (rank == 1) MPI_Send(from, 100, MPI_INT, 0, 0, bridge);
  if (alone) MPI_Recv(into, 100, MPI_INT, 1, 0, bridge, MPI_STATUS_IGNORE);
  MPI_Bcast(into, 10, MPI_INT, alone ? MPI_ROOT : 0, bridge);
  const int root = rank == 2 ? MPI_ROOT : MPI_PROC_NULL;
  MPI_Reduce(from, into, 20, MPI_INT, MPI_SUM, alone ? 2 : root, bridge);
  MPI_Comm_free(&bridge);
  MPI_Comm_free(&side);
}

}  // namespace

void collectives() {
  Buffer source{};
  Buffer target{};
  void* from = source.data();
  void* into = target.data();
  MPI_Comm comm = MPI_COMM_WORLD;
  const int own = rank_in(comm) + 1;
  const PerRank all_own{own, own, own, own};
  const std::array<MPI_Datatype, kRanks> types{MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE};
  MPI_Datatype own_type = types[own - 1];
  const std::array<MPI_Datatype, kRanks> own_types{own_type, own_type, own_type, own_type};

  rooted(from, into, comm);
  both(MPI_Barrier, MPI_Ibarrier, comm);
  both(MPI_Allreduce, MPI_Iallreduce, in_place(), into, 9, MPI_INT, MPI_SUM, comm);
  both(MPI_Scan, MPI_Iscan, from, into, 10, MPI_INT, MPI_SUM, comm);
  both(MPI_Exscan, MPI_Iexscan, from, into, 11, MPI_INT, MPI_SUM, comm);
  both(MPI_Reduce_scatter, MPI_Ireduce_scatter, from, into, kCounts.data(), MPI_INT, MPI_SUM, comm);
  both(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, from, into, 3, MPI_INT, MPI_SUM, comm);
  both(MPI_Allgather, MPI_Iallgather, in_place(), 0, MPI_DATATYPE_NULL, into, 13, MPI_INT, comm);
  both(MPI_Allgatherv, MPI_Iallgatherv, in_place(), 0, MPI_DATATYPE_NULL, into, kCounts.data(),
       kPlaces.data(), MPI_INT, comm);
  both(MPI_Alltoall, MPI_Ialltoall, in_place(), 0, MPI_DATATYPE_NULL, into, 14, MPI_INT, comm);
  both(MPI_Alltoallv, MPI_Ialltoallv, from, kCounts.data(), kPlaces.data(), MPI_INT, into,
       all_own.data(), kPlaces.data(), MPI_INT, comm);
  both(MPI_Alltoallw, MPI_Ialltoallw, from, kCounts.data(), kPlaces.data(), types.data(), into,
       all_own.data(), kPlaces.data(), own_types.data(), comm);
}

void communicators(bool between) {
  Buffer from{};
  Buffer into{};
  const int rank = rank_in(MPI_COMM_WORLD);
  // First {2, 0} and {3, 1}; then {0, 1} and {2, 3}, most likely under the same handle; then the
  // first again.
  for (const bool by_parity : {true, false, true}) {
    MPI_Comm pair{};
    MPI_Comm_split(MPI_COMM_WORLD, by_parity ? rank % 2 : rank / 2, by_parity ? -rank : rank,
                   &pair);
    const int other = 1 - rank_in(pair);
    MPI_Sendrecv(from.data(), 3, MPI_INT, other, 0, into.data(), 3, MPI_INT, other, 0, pair,
                 MPI_STATUS_IGNORE);
    MPI_Allreduce(from.data(), into.data(), 2, MPI_INT, MPI_SUM, pair);
    MPI_Comm_free(&pair);
  }
  if (between) between_groups(from.data(), into.data());
}
