#include "tools/bcast/sweep.h"

#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

#include "formats/broadcast_sweep.h"
#include "runtime/failure.h"
#include "tools/bcast/broadcaster.h"

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace weft::bcast {
namespace {

/// Each rank's text, on every rank.
std::vector<std::string> gather(const std::string& own, int ranks) {
  std::vector<int> lengths(ranks);
  const int length = static_cast<int>(own.size());
  MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::vector<int> offsets(ranks);
  std::exclusive_scan(lengths.begin(), lengths.end(), offsets.begin(), 0);
  std::string all(offsets.back() + lengths.back(), '\0');
  MPI_Allgatherv(own.data(), length, MPI_CHAR, all.data(), lengths.data(), offsets.data(), MPI_CHAR,
                 MPI_COMM_WORLD);
  std::vector<std::string> texts(ranks);
  for (int rank = 0; rank < ranks; ++rank) texts[rank] = all.substr(offsets[rank], lengths[rank]);
  return texts;
}

std::string own_address() {
  if (const char* chosen = std::getenv("WEFT_BCAST_ADDRESS")) return chosen;
  std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
  int length = 0;
  MPI_Get_processor_name(host.data(), &length);
  const std::string name{host.data(), std::ranges::find(host.begin(), host.begin() + length, '.')};
  // A rank under mpirun may have inherited another host's.
  const char* slurms = std::getenv("SLURM_TOPOLOGY_ADDR");
  return slurms != nullptr && std::string_view{slurms}.ends_with("." + name) ? slurms : name;
}

bool mpi_takes_gpu_buffers() {
#ifdef MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

void sweep(const SweepSettings& settings, int rank, int ranks) {
  if (ranks < 2) throw Failure("there is only one rank", "start it with mpirun or srun");
  if (settings.root >= ranks)
    throw Failure(fmt::format("there is no rank {}", settings.root), "choose another --root");
  const auto say = [rank](std::string_view text) {
    if (rank == 0) fmt::print("{}", text);
    std::fflush(stdout);
  };

  const std::vector<std::string> addresses = gather(own_address(), ranks);
  const Orders orders{addresses, settings.root, rank};
  const bool with_nccl =
      std::ranges::any_of(settings.methods, uses_nccl, &BroadcastMethod::algorithm);
  const bool staged = settings.gpu && (settings.staged || !mpi_takes_gpu_buffers());
  Broadcaster broadcaster{orders, settings.largest,
                          settings.gpu ? open_gpu(orders, settings.largest, with_nccl) : nullptr,
                          staged};

  say(formats::sweep_heading(layout_of(addresses), settings.gpu));
  if (staged) say("# MPI's payloads pass through host memory, and the copies are timed too.\n");
  for (const BroadcastMethod& method : settings.methods) {
    for (std::uint64_t bytes = settings.smallest; bytes <= settings.largest; bytes *= 2)
      say(formats::sweep_line(
          {method, bytes, broadcaster.measure(method, bytes, settings.repeats)}));
  }
  if (settings.edges) {
    std::string own;
    for (const auto& [peer, bytes] : broadcaster.sent())
      own += fmt::format("# edge {}>{} {}\n", rank, peer, bytes);
    for (const std::string& lines : gather(own, ranks)) say(lines);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  say(formats::kSweepEnd);
}

}  // namespace

void run_sweep(const SweepSettings& settings) {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  try {
    sweep(settings, rank, ranks);
  } catch (const std::exception& cause) {
    fmt::print(stderr, "weft-bcast: {}\n", cause.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}

}  // namespace weft::bcast
