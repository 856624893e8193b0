#include <cuda_runtime_api.h>
#include <mpi.h>
#include <nccl.h>

#include <algorithm>

#include "runtime/failure.h"
#include "tools/bcast/gpu.h"

namespace weft::bcast {
namespace {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  throw Failure(std::string{"cannot use a GPU: "} + cudaGetErrorString(status),
                "check nvidia-smi on this host, or leave out --gpu");
}

void check(ncclResult_t status) {
  if (status == ncclSuccess) return;
  throw Failure(std::string{"NCCL failed: "} + ncclGetErrorString(status),
                "give each rank a GPU of its own; NCCL_DEBUG=WARN tells more");
}

int position_in(const std::vector<int>& team, int rank) {
  return static_cast<int>(std::ranges::find(team, rank) - team.begin());
}

using Communicator = std::unique_ptr<ncclComm, decltype(&ncclCommDestroy)>;

/// The team's first member is the communicator's rank 0.
Communicator join(const std::vector<int>& team, int rank) {
  const int position = position_in(team, rank);
  ncclUniqueId id{};
  if (position == 0) check(ncclGetUniqueId(&id));
  MPI_Comm members = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, team.front(), position, &members);
  MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, members);
  MPI_Comm_free(&members);
  ncclComm_t joined = nullptr;
  check(ncclCommInitRank(&joined, static_cast<int>(team.size()), id, position));
  return {joined, ncclCommDestroy};
}

class CudaGpu : public Gpu {
 public:
  CudaGpu(const Orders& orders, std::size_t capacity, bool with_nccl) {
    int devices = 0;
    check(cudaGetDeviceCount(&devices));
    check(cudaSetDevice(position_in(orders.neighbours, orders.rank) % devices));
    void* memory = nullptr;
    check(cudaMalloc(&memory, capacity));
    memory_.reset(memory);
    if (!with_nccl) return;
    all_ = join(orders.by_number, orders.rank);
    host_ = join(orders.neighbours, orders.rank);
  }

  std::byte* buffer() override { return static_cast<std::byte*>(memory_.get()); }

  void upload(std::span<const std::byte> from) override {
    check(cudaMemcpy(buffer(), from.data(), from.size(), cudaMemcpyHostToDevice));
    check(cudaDeviceSynchronize());  // A copy from pageable memory returns once it is staged.
  }

  void download(std::span<std::byte> to) override {
    check(cudaMemcpy(to.data(), buffer(), to.size(), cudaMemcpyDeviceToHost));
  }

  void broadcast_to_all(std::size_t bytes) override { broadcast(all_, bytes); }
  void broadcast_in_host(std::size_t bytes) override { broadcast(host_, bytes); }

 private:
  void broadcast(const Communicator& among, std::size_t bytes) {
    check(ncclBroadcast(buffer(), buffer(), bytes, ncclUint8, 0, among.get(), nullptr));
    check(cudaStreamSynchronize(nullptr));
  }

  std::unique_ptr<void, decltype(&cudaFree)> memory_{nullptr, cudaFree};
  Communicator all_{nullptr, ncclCommDestroy};
  Communicator host_{nullptr, ncclCommDestroy};
};

}  // namespace

std::unique_ptr<Gpu> open_gpu(const Orders& orders, std::size_t capacity, bool with_nccl) {
  return std::make_unique<CudaGpu>(orders, capacity, with_nccl);
}

}  // namespace weft::bcast
