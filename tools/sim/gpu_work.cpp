#include "tools/sim/gpu_work.h"

#include <fmt/core.h>

#include "model/gpu/activity.h"

namespace weft::sim {
namespace {

using namespace gpu;

constexpr double kStepsPerSecond = 2;
constexpr std::uint64_t kMegabyte = 1 << 20;
constexpr std::uint64_t kBatchBytes = 48 * kMegabyte;
constexpr std::uint64_t kNvlinkBytesPerNanosecond = 200;

Site site(std::uint32_t line, const char* function) {
  return {"/simulated/train.cpp", line, function,
          "train_step (train.cpp:310)\nmain (train.cpp:402)"};
}

/// One host's GPUs. They share a layer among themselves, and each has a communicator with the GPU
/// of its number on every other host.
class Host {
 public:
  Host(const RankPeriod& period, RankState state)
      : period_(period),
        gpus_(period.job.job->gpus),
        steps_(static_cast<std::uint64_t>(Seconds{period.length}.count() * kStepsPerSecond)) {
    for (Rank gpu = 0; gpu < gpus_; ++gpu) {
      Device device{static_cast<Memory>(gpu), "", "Simulated GPU"};
      device.nvlink_sent = device.nvlink_received = work_within_host(gpu, state);
      const std::uint64_t network = work_across_hosts(gpu, state);
      device.pcie_sent = network;
      device.pcie_received = period.work.received.bytes / gpus_ + steps_ * kBatchBytes;
      device.nvlink_errors = device.pcie_errors = 0;
      hardware.devices.push_back(std::move(device));
      hardware.links.push_back({{fmt::format("gpu{}", gpu), "nvswitch"}, "NV18"});
      load_batches(static_cast<Memory>(gpu));
    }
  }

  Activity nccl{.source = Source::kNcclPlugin};
  Activity copies{.source = Source::kCupti};
  Activity hardware{.source = Source::kNvml};

 private:
  Seat join(std::uint64_t number, Member member) {
    member.key.communicator = period_.job.job->id << 32 | number;
    return nccl.members.emplace_back(std::move(member)).key;
  }

  void add_calls(Calls::Key key, Tally tally, std::uint64_t nanoseconds, Site where) {
    if (tally.count == 0) return;
    key.sizes = size_range(tally.bytes / tally.count);
    nccl.calls.push_back({key, tally, tally.count, nanoseconds});
    key.stage = Stage::kSampled;
    key.site = std::move(where);
    nccl.calls.push_back({std::move(key), tally});
  }

  /// Returns the bytes that the GPU sent. The job's first GPU is the one that the others wait for.
  std::uint64_t work_within_host(Rank gpu, RankState state) {
    const Seat seat = join(gpus_ + period_.rank, {.key = {.rank = gpu},
                                                  .state = state,
                                                  .gpu = gpu,
                                                  .name = "tensor",
                                                  .size = gpus_,
                                                  .hosts = 1});
    const double late = period_.rank == 0 && gpu != 0 ? period_.job.job->imbalance : 0;
    const auto waited =
        static_cast<std::uint64_t>((late * std::chrono::nanoseconds{period_.length}).count());
    std::uint64_t sent = 0;
    const auto call = [&](const char* operation, std::uint64_t per_step, std::uint64_t size,
                          Site where, std::uint64_t passes) {
      const Tally tally{steps_ * per_step, steps_ * per_step * size};
      const std::uint64_t bytes = passes * tally.bytes / gpus_ * (gpus_ - 1);
      add_calls({.seat = seat,
                 .operation = operation,
                 .algorithm = "RING",
                 .protocol = size < kMegabyte ? "LL" : "SIMPLE",
                 .channels = 24},
                tally, bytes / kNvlinkBytesPerNanosecond + 8000 * tally.count + waited / 4,
                std::move(where));
      sent += bytes;
    };
    call("AllReduce", 96, 64 * kMegabyte, site(148, "attention_forward"), 2);
    call("AllGather", 24, 256 * kMegabyte, site(97, "gather_weights"), 1);
    call("ReduceScatter", 24, 256 * kMegabyte, site(221, "reduce_gradients"), 1);
    call("AllReduce", 1, 4, site(260, "average_loss"), 2);
    return sent;
  }

  /// Returns the bytes that the GPU sent.
  std::uint64_t work_across_hosts(Rank gpu, RankState state) {
    const auto hosts = static_cast<std::uint32_t>(period_.job.hosts.size());
    const Seat seat = join(gpu, {.key = {.rank = period_.rank},
                                 .state = state,
                                 .gpu = gpu,
                                 .name = "pipeline",
                                 .size = hosts,
                                 .hosts = hosts});
    std::uint64_t sent = 0;
    for (const PeerTraffic& peer : period_.work.peers) {
      const std::uint64_t bytes = peer.bytes / gpus_ + (gpu == 0 ? peer.bytes % gpus_ : 0);
      const Tally tally{(peer.messages + gpus_ - 1) / gpus_, bytes};
      nccl.network.push_back({{seat, peer.peer}, tally});
      add_calls({seat, "Send", peer.peer}, tally,
                std::chrono::nanoseconds{period_.length}.count() / 2 / period_.work.peers.size(),
                site(183, "send_activations"));
      sent += bytes;
    }
    return sent;
  }

  /// Batches fill a ring of four, and the loss is read from the start of the metrics.
  void load_batches(Memory gpu) {
    if (steps_ == 0) return;
    const Object batches{"batches", gpu, 4 * kBatchBytes, site(52, "allocate_buffers")};
    const Object metrics{"metrics", gpu, 64 << 10, site(55, "allocate_buffers")};
    std::vector<std::uint64_t> first_cell(kCells);
    first_cell[0] = steps_ * 1024;
    copies.transfers.push_back(
        {{kHostMemory, gpu, Mechanism::kCopy, site(74, "load_batch"), batches},
         {steps_, steps_ * kBatchBytes},
         std::vector(kCells, steps_ * kBatchBytes / kCells)});
    copies.transfers.push_back(
        {{gpu, kHostMemory, Mechanism::kCopy, site(266, "log_metrics"), metrics},
         {steps_, first_cell[0]},
         first_cell});
  }

  const RankPeriod& period_;
  std::uint32_t gpus_;
  std::uint64_t steps_;
};

}  // namespace

std::vector<GpuReport> make_up_gpu_reports(const RankPeriod& period, const GpuReport& blank,
                                           RankState state) {
  Host host{period, state};
  std::vector<GpuReport> reports;
  for (Activity* activity : {&host.nccl, &host.copies, &host.hardware}) {
    reports.emplace_back(blank).activity = std::make_shared<const Activity>(std::move(*activity));
  }
  return reports;
}

}  // namespace weft::sim
