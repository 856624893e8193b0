#include "collectors/mpi/backend/communicators.h"

#include <memory>
#include <numeric>

#include "collectors/mpi/backend/scratch.h"
#include "collectors/mpi/backend/shortcuts.h"
#include "collectors/mpi/backend/table.h"
#include "collectors/mpi/backend/threads.h"

namespace weft::mpi {
namespace {

/// Communicators and windows, whose handles differ in both families.
constinit Table<Communicator*> known;

bool list_members(MPI_Group group, MPI_Group world, Members& members) {
  int size = 0;
  int world_size = 0;
  int likeness = MPI_UNEQUAL;
  real.Group_size(group, &size);
  real.Group_size(world, &world_size);
  // Open MPI searches the whole world for each rank that it translates.
  if (size == world_size) real.Group_compare(group, world, &likeness);

  constexpr int kChunk = 256;
  std::array<int, kChunk> positions{};
  for (int done = 0; done < size; done += kChunk) {
    const int count = std::min(kChunk, size - done);
    std::iota(positions.begin(), positions.end(), done);
    std::array<int, kChunk> ranks = positions;
    if (likeness != MPI_IDENT) {
      real.Group_translate_ranks(group, count, positions.data(), world, ranks.data());
    }
    for (int i = 0; i < count; ++i) {
      if (!members.append(ranks[i] == MPI_UNDEFINED ? kNoPeer : ranks[i])) return false;
    }
  }
  return true;
}

/// The members of the group that `get_group` gives for the handle.
template <typename Handle>
bool list_peers(int (*get_group)(Handle, MPI_Group*), Handle handle, Members& members) {
  MPI_Group world{};
  MPI_Group peers{};
  bool listed = false;
  if (real.Comm_group(real.world, &world) != MPI_SUCCESS) return false;
  if (get_group(handle, &peers) == MPI_SUCCESS) {
    listed = list_members(peers, world, members);
    real.Group_free(&peers);
  }
  real.Group_free(&world);
  return listed;
}

/// In the order of a neighbourhood collective's parts.
bool list_neighbours(MPI_Comm comm, int rank, Members& neighbours) {
  int topology = MPI_UNDEFINED;
  int sources = 0;
  int count = 0;
  int weighted = 0;
  real.Topo_test(comm, &topology);
  if (topology == MPI_CART) real.Cartdim_get(comm, &count);
  if (topology == MPI_CART) count *= 2;
  if (topology == MPI_GRAPH) real.Graph_neighbors_count(comm, rank, &count);
  if (topology == MPI_DIST_GRAPH)
    real.Dist_graph_neighbors_count(comm, &sources, &count, &weighted);

  Scratch<int> room;
  int* found = room.reserve(count + std::max(count, sources));
  if (found == nullptr) return false;
  int* unwanted = found + count;
  for (int i = 0; topology == MPI_CART && i < count; i += 2)
    real.Cart_shift(comm, i / 2, 1, &found[i], &found[i + 1]);
  if (topology == MPI_GRAPH) real.Graph_neighbors(comm, rank, count, found);
  if (topology == MPI_DIST_GRAPH)
    real.Dist_graph_neighbors(comm, sources, unwanted, unwanted, count, found, unwanted);
  return std::all_of(found, found + count, [&](int position) {
    return neighbours.append(position == MPI_PROC_NULL ? kNoPeer : position);
  });
}

bool ask_about_communicator(MPI_Comm comm, Communicator& communicator) {
  int is_inter = 0;
  real.Comm_test_inter(comm, &is_inter);
  real.Comm_rank(comm, &communicator.rank);
  real.Comm_size(comm, &communicator.local_size);
  communicator.is_inter = is_inter != 0;
  if (communicator.is_inter) return list_peers(real.Comm_remote_group, comm, communicator.peers);
  return list_peers(real.Comm_group, comm, communicator.peers) &&
         list_neighbours(comm, communicator.rank, communicator.neighbours);
}

bool ask_about_window(MPI_Win window, Communicator& communicator) {
  return list_peers(real.Win_get_group, window, communicator.peers);
}

void discard(Communicator* communicator) {
  std::destroy_at(communicator);
  std::free(communicator);
}

template <typename Handle>
[[gnu::noinline]] Communicator* learn(Handle handle, bool (*ask)(Handle, Communicator&)) {
  auto* fresh = static_cast<Communicator*>(std::malloc(sizeof(Communicator)));
  if (fresh == nullptr) return nullptr;
  const bool complete = ask(handle, *std::construct_at(fresh));
  const Exclusive lock;
  Communicator** rival = known.find(key_of(handle));
  if (complete && rival == nullptr && known.put(key_of(handle), fresh)) return fresh;
  discard(fresh);
  return rival == nullptr ? nullptr : *rival;
}

template <typename Handle>
Communicator* recall(Handle handle, bool (*ask)(Handle, Communicator&)) {
  {
    const Exclusive lock;
    if (Communicator** found = known.find(key_of(handle))) return *found;
  }
  return learn(handle, ask);
}

}  // namespace

Communicator* describe(MPI_Comm comm) { return recall(comm, ask_about_communicator); }

Communicator* describe_window(MPI_Win window) { return recall(window, ask_about_window); }

void forget(std::uint64_t handle) {
  const Exclusive lock;
  shortcuts.clear();
  if (Communicator* communicator = nullptr; known.take(handle, communicator)) discard(communicator);
}

}  // namespace weft::mpi
