#include "analysis/gpu/warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace weft::gpu {
namespace {

using Kind = Warning::Kind;
using Ends = std::set<End>;

Warning warning(Kind kind, const Ends& ends, std::string message) {
  std::set<std::string> hosts;
  for (const End& end : ends) {
    if (!end.host.empty()) hosts.insert(end.host);
  }
  return {kind, std::move(message), {hosts.begin(), hosts.end()}};
}

/// `n1/gpu0 and 7 more`.
std::string some_of(const Ends& ends) {
  const std::string first = to_string(*ends.begin());
  return ends.size() == 1 ? first : fmt::format("{} and {} more", first, ends.size() - 1);
}

Ends senders_by(const Communicators& communicators, bool (*is_bad)(std::string_view transport)) {
  Ends senders;
  for (const auto& [id, communicator] : communicators) {
    for (const Connection& connection : communicator.connections) {
      if (is_bad(connection.key.transport)) {
        senders.insert(communicator.end_of(connection.key.seat.rank));
      }
    }
  }
  return senders;
}

bool is_socket(std::string_view transport) { return transport.starts_with("NET/Socket"); }

bool is_staged(std::string_view transport) {
  return transport.starts_with("NET/") && !is_socket(transport) &&
         transport.find("/GDRDMA") == std::string_view::npos;
}

void check_transports(const Communicators& communicators, std::vector<Warning>& warnings) {
  if (const Ends senders = senders_by(communicators, is_socket); !senders.empty()) {
    warnings.push_back(warning(
        Kind::kSockets, senders,
        fmt::format("NCCL sends over TCP sockets instead of RDMA from {}. Check NCCL_IB_DISABLE, "
                    "NCCL_NET and NCCL_IB_HCA, and that the job can open /dev/infiniband.",
                    some_of(senders))));
  }
  if (const Ends senders = senders_by(communicators, is_staged); !senders.empty()) {
    warnings.push_back(warning(
        Kind::kNoGpuDirect, senders,
        fmt::format("GPUDirect RDMA is off for {}, so network traffic is staged through host "
                    "memory. Check nvidia-peermem or DMA-BUF support, and NCCL_NET_GDR_LEVEL.",
                    some_of(senders))));
  }
}

Ends ends_of(const Communicator& communicator) {
  Ends ends;
  for (const auto& [rank, end] : communicator.places) ends.insert(end);
  return ends;
}

/// Why the communicator has too few channels, if it has. `usual` is the most among those like it.
std::optional<std::string> shortage(const Communicator& communicator, std::uint32_t usual) {
  // NCCL makes two channels of each ring that it finds, and a ring needs only one NVLink.
  constexpr std::uint32_t kOneRing = 2;
  // NCCL reckons one link at 12 to 40 GB/s, by the GPU's generation.
  constexpr std::uint64_t kOneLink = 40'000'000'000;
  const std::uint32_t channels = channel_count(communicator);
  if (channels == 0) return std::nullopt;
  if (2 * channels <= usual) return fmt::format("others of the same shape have {}", usual);
  const std::uint64_t nvlink = communicator.nvlink_bandwidth;
  if (communicator.hosts != 1 || channels > kOneRing || nvlink <= kOneLink) return std::nullopt;
  return fmt::format("its GPUs are joined by NVLink, on which NCCL found {:.0f} GB/s",
                     static_cast<double>(nvlink) / 1e9);
}

void check_channels(const Communicators& communicators, std::vector<Warning>& warnings) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> usual;
  for (const auto& [id, communicator] : communicators) {
    std::uint32_t& most = usual[{communicator.size, communicator.hosts}];
    most = std::max(most, channel_count(communicator));
  }
  Ends ends;
  std::string first;
  for (const auto& [id, communicator] : communicators) {
    const auto cause = shortage(communicator, usual[{communicator.size, communicator.hosts}]);
    if (!cause) continue;
    ends.merge(ends_of(communicator));
    if (first.empty()) {
      first = fmt::format("Communicator {:#x} has only {} of NCCL's channels, though {}.", id,
                          channel_count(communicator), *cause);
    }
  }
  if (ends.empty()) return;
  warnings.push_back(warning(
      Kind::kLostChannels, ends,
      fmt::format("{} For {}, check `nvidia-smi nvlink --status`, the adapters, NCCL_TOPO_FILE and "
                  "NCCL_MAX_NCHANNELS.",
                  first, some_of(ends))));
}

struct Straggler {
  End end;
  double own = 0;  ///< Seconds in a collective, on average.
  double others = 0;
  double lost = 0;  ///< Seconds that each of the others waited in all.
};

/// A collective ends on all ranks together, so the rank that comes last spends the least time in
/// it.
std::optional<Straggler> straggler_of(const Communicator& communicator) {
  constexpr double kFewestCalls = 10;
  constexpr double kLeastWait = 100e-6;
  constexpr double kLeastRatio = 1.5;
  struct Times {
    double calls = 0;
    double seconds = 0;
  };
  std::map<Rank, Times> by_rank;
  for (const auto& [key, tally, timings, nanoseconds] : communicator.calls) {
    const bool waits_for_all = key.operation == "AllReduce" || key.operation == "AllGather" ||
                               key.operation == "ReduceScatter";
    if (!waits_for_all || timings == 0) continue;
    Times& times = by_rank[key.seat.rank];
    const auto calls = static_cast<double>(tally.count);
    times.calls += calls;
    times.seconds += calls * static_cast<double>(nanoseconds) / static_cast<double>(timings) / 1e9;
  }
  std::vector<std::pair<double, Rank>> means;
  for (const auto& [rank, times] : by_rank) {
    if (times.calls >= kFewestCalls) means.emplace_back(times.seconds / times.calls, rank);
  }
  if (means.size() < 2) return std::nullopt;
  std::ranges::sort(means);
  const auto [own, rank] = means.front();
  const double others = means[means.size() / 2].first;
  if (others < kLeastRatio * own || others - own < kLeastWait) return std::nullopt;
  return Straggler{communicator.end_of(rank), own, others, (others - own) * by_rank[rank].calls};
}

void check_stragglers(const Communicators& communicators, std::vector<Warning>& warnings) {
  std::optional<Straggler> worst;
  for (const auto& [id, communicator] : communicators) {
    const auto found = straggler_of(communicator);
    if (found && (!worst || found->lost > worst->lost)) worst = found;
  }
  if (!worst) return;
  warnings.push_back(warning(
      Kind::kStraggler, {worst->end},
      fmt::format("{} comes late to collectives: it spends {:.3g} ms in one, and the other ranks "
                  "{:.3g} ms, so each has waited {:.3g} s for it. Check its clocks and its input.",
                  to_string(worst->end), worst->own * 1e3, worst->others * 1e3, worst->lost)));
}

void check_links(std::span<const HostActivity> activities, std::vector<Warning>& warnings) {
  Ends ends;
  std::uint64_t errors = 0;
  for (const HostActivity& source : activities) {
    for (const Device& device : source.activity.devices) {
      if (device.nvlink_errors.value_or(0) == 0) continue;
      errors += device.nvlink_errors.value_or(0);
      ends.insert({source.host, End::Kind::kGpu, static_cast<std::uint32_t>(device.key)});
    }
  }
  if (ends.empty()) return;
  warnings.push_back(warning(Kind::kLinkErrors, ends,
                             fmt::format("NVLink's error counters rose by {} on {}. Check "
                                         "`nvidia-smi nvlink --errorcounters`.",
                                         errors, some_of(ends))));
}

}  // namespace

std::vector<Warning> find_warnings(std::span<const HostActivity> activities,
                                   const Communicators& communicators) {
  std::vector<Warning> warnings;
  check_transports(communicators, warnings);
  check_channels(communicators, warnings);
  check_stragglers(communicators, warnings);
  check_links(activities, warnings);
  return warnings;
}

}  // namespace weft::gpu
