#include "collectors/mpi/backend/communicators.h"

#include <memory>
#include <numeric>

#include "collectors/mpi/backend/table.h"
#include "collectors/mpi/backend/threads.h"

namespace weft::mpi {
namespace {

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

bool ask_library(MPI_Comm comm, Communicator& communicator) {
  int is_inter = 0;
  real.Comm_test_inter(comm, &is_inter);
  real.Comm_rank(comm, &communicator.rank);
  real.Comm_size(comm, &communicator.local_size);
  communicator.is_inter = is_inter != 0;

  MPI_Group world{};
  MPI_Group peers{};
  bool listed = false;
  if (real.Comm_group(real.world, &world) != MPI_SUCCESS) return false;
  if ((communicator.is_inter ? real.Comm_remote_group : real.Comm_group)(comm, &peers) ==
      MPI_SUCCESS) {
    listed = list_members(peers, world, communicator.peers);
    real.Group_free(&peers);
  }
  real.Group_free(&world);
  return listed;
}

void discard(Communicator* communicator) {
  std::destroy_at(communicator);
  std::free(communicator);
}

[[gnu::noinline]] Communicator* learn(MPI_Comm comm) {
  auto* fresh = static_cast<Communicator*>(std::malloc(sizeof(Communicator)));
  if (fresh == nullptr) return nullptr;
  const bool complete = ask_library(comm, *std::construct_at(fresh));
  const Exclusive lock;
  Communicator** rival = known.find(key_of(comm));
  if (complete && rival == nullptr && known.put(key_of(comm), fresh)) return fresh;
  discard(fresh);
  return rival == nullptr ? nullptr : *rival;
}

}  // namespace

Communicator* describe(MPI_Comm comm) {
  {
    const Exclusive lock;
    if (Communicator** found = known.find(key_of(comm))) return *found;
  }
  return learn(comm);
}

void forget(MPI_Comm comm) {
  const Exclusive lock;
  if (const auto communicator = known.take(key_of(comm))) discard(*communicator);
}

}  // namespace weft::mpi
