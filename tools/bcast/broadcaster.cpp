#include "tools/bcast/broadcaster.h"

#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>

#include "runtime/failure.h"
#include "tools/bcast/payload.h"

namespace weft::bcast {

Broadcaster::Broadcaster(Orders orders, std::size_t capacity, std::unique_ptr<Gpu> gpu, bool staged)
    : orders_(std::move(orders)), memory_(capacity), gpu_(std::move(gpu)), staged_(staged) {}

Seconds Broadcaster::measure(const BroadcastMethod& method, std::size_t bytes, int repeats) {
  const Plan plan = plan_for(method, orders_, bytes);
  checked_broadcast(method, plan, bytes);
  std::vector<double> seconds(repeats);
  for (double& each : seconds) each = checked_broadcast(method, plan, bytes).count();
  MPI_Allreduce(MPI_IN_PLACE, seconds.data(), repeats, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  std::ranges::sort(seconds);
  return Seconds{seconds[seconds.size() / 2]};
}

Seconds Broadcaster::checked_broadcast(const BroadcastMethod& method, const Plan& plan,
                                       std::size_t bytes) {
  const std::span<std::byte> payload{memory_.data(), bytes};
  prepare(payload, ++serial_, is_root());
  if (gpu_) gpu_->upload(payload);

  MPI_Barrier(MPI_COMM_WORLD);
  const auto started = std::chrono::steady_clock::now();
  broadcast(method, plan, bytes);
  const Seconds took = std::chrono::steady_clock::now() - started;
  MPI_Barrier(MPI_COMM_WORLD);  // Checking would take memory bandwidth from the later ranks.

  if (gpu_) gpu_->download(payload);
  if (const auto wrong = first_wrong_byte(payload, serial_)) {
    throw Failure(fmt::format("rank {} got a wrong byte at offset {} of {} from the {} broadcast",
                              orders_.rank, *wrong, bytes, to_string(method.algorithm)),
                  "suspect the MPI library or this host's memory");
  }
  for (const Round& round : plan) {
    for (const Transfer& send : round.sends) sent_[send.peer] += send.bytes;
  }
  return took;
}

void Broadcaster::broadcast(const BroadcastMethod& method, const Plan& plan, std::size_t bytes) {
  const std::span<std::byte> in_host{memory_.data(), bytes};
  if (!gpu_) return through_mpi(method, plan, in_host);
  if (method.algorithm == BroadcastAlgorithm::kNccl) return gpu_->broadcast_to_all(bytes);

  const bool nccl_inside = method.algorithm == BroadcastAlgorithm::kTwoLevelNccl;
  const bool needs_mpi =
      !nccl_inside || (orders_.rank == orders_.neighbours.front() && orders_.leaders.size() > 1);
  if (needs_mpi && staged_) {
    if (is_root()) gpu_->download(in_host);
    through_mpi(method, plan, in_host);
    if (!is_root()) gpu_->upload(in_host);
  } else if (needs_mpi) {
    through_mpi(method, plan, {gpu_->buffer(), bytes});
  }
  if (nccl_inside) gpu_->broadcast_in_host(bytes);
}

void Broadcaster::through_mpi(const BroadcastMethod& method, const Plan& plan,
                              std::span<std::byte> buffer) {
  if (method.algorithm == BroadcastAlgorithm::kLibrary) {
    MPI_Bcast(buffer.data(), static_cast<int>(buffer.size()), MPI_BYTE, orders_.by_number.front(),
              MPI_COMM_WORLD);
  }
  std::vector<MPI_Request> requests;
  for (const Round& round : plan) {
    requests.clear();
    for (const auto& [peer, offset, bytes] : round.receives) {
      MPI_Irecv(&buffer[offset], static_cast<int>(bytes), MPI_BYTE, peer, 0, MPI_COMM_WORLD,
                &requests.emplace_back());
    }
    for (const auto& [peer, offset, bytes] : round.sends) {
      MPI_Isend(&buffer[offset], static_cast<int>(bytes), MPI_BYTE, peer, 0, MPI_COMM_WORLD,
                &requests.emplace_back());
    }
    if (!requests.empty())
      MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }
}

}  // namespace weft::bcast
