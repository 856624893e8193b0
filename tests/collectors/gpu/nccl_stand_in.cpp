// A libnccl.so.2 with as much as `weft gpu selftest` calls. It moves no data, and only tells the
// profiler plugin what two ranks on two hosts would.

#include "tests/collectors/gpu/nccl_events.h"

using weft::test::NcclRank;

struct UniqueId {
  std::array<char, 128> bytes;
};

namespace {
int own_rank = 0;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int ncclGetUniqueId(UniqueId* /*id*/) { return 0; }

int ncclCommInitRank(NcclRank** communicator, int size, UniqueId /*id*/, int rank) {
  own_rank = rank;
  *communicator = new NcclRank{std::getenv("NCCL_PROFILER_PLUGIN"), 5, 77, rank, size, size};
  return 0;
}

int ncclAllReduce(void*, void*, std::size_t count, int, int, NcclRank* communicator, void*) {
  void* handle = communicator->collective("AllReduce", count, "ncclFloat32");
  communicator->transfer(handle, own_rank, 1 - own_rank, true, 4, count);
  communicator->run_kernel(handle, 1000);
  return 0;
}

int ncclCommDestroy(NcclRank* communicator) {
  communicator->finalize();
  delete communicator;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
