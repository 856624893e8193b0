#include "tools/sim/rank_work.h"

#include <algorithm>

#include "tools/sim/scatter.h"

namespace weft::sim {
namespace {

double share_in_mpi(const RankPeriod& period) {
  const JobIdentity& job = *period.job.job;
  const RankWork& work = period.work;
  const double pace =
      work.wanted > 0 ? std::min(1.0, static_cast<double>(work.sent.bytes) / work.wanted) : 1;
  const double computing = (1 - job.mpi_share) * (period.rank == 0 ? 1 : 1 - job.imbalance);
  return 1 - pace * computing;
}

/// Messages of three sizes around the mean, which share the time as they share the bytes.
CallTotals call_with_payload(std::string function, std::uint64_t count, std::uint64_t bytes,
                             Elapsed time) {
  CallTotals call{std::move(function), count, bytes, time};
  if (count == 0 || bytes == 0) return call;
  SizeTotals rest{0, count, bytes, time};
  const auto add = [&](std::uint64_t messages, std::uint64_t size) {
    if (messages == 0) return;
    const std::uint64_t part = messages * size;
    const auto spent = std::chrono::duration_cast<Elapsed>(
        time * (static_cast<double>(part) / static_cast<double>(bytes)));
    add_sizes(call.sizes, {{size_range(size), messages, part, spent}});
    rest = {0, rest.count - messages, rest.bytes - part, rest.time - spent};
  };
  add(count / 2, bytes / count / 4);
  add(count / 4, bytes / count);
  rest.range = size_range(rest.bytes / rest.count);
  add_sizes(call.sizes, {rest});
  return call;
}

}  // namespace

RankActivity make_up_activity(const RankPeriod& period) {
  const RankWork& work = period.work;
  RankActivity activity{.rank = period.rank, .elapsed = period.length};
  if (work.sent.messages + work.received.messages == 0) return activity;
  const auto part = [whole = period.length * share_in_mpi(period)](double share) {
    return std::chrono::duration_cast<Elapsed>(whole * share);
  };
  const std::uint64_t peers = std::max<std::size_t>(1, work.peers.size());
  const std::uint64_t rounds =
      (std::max(work.sent.messages, work.received.messages) + peers - 1) / peers;
  if (period.job.pattern == Pattern::kAllToAll) {
    // As the agent does, it gives the sum alone, and counts the part that a rank keeps for itself.
    const auto size = static_cast<std::uint32_t>(period.job.hosts.size());
    const std::uint64_t bytes = work.sent.bytes + work.sent.bytes / (size - 1);
    activity.calls = {call_with_payload("MPI_Alltoall", rounds, bytes, part(1))};
    activity.collectives = {{{{0, size}}, Collective::kAlltoall, 0, rounds, bytes}};
    return activity;
  }
  activity.peers = work.peers;
  activity.calls = {
      call_with_payload("MPI_Irecv", work.received.messages, work.received.bytes, part(0.01)),
      call_with_payload("MPI_Isend", work.sent.messages, work.sent.bytes, part(0.02)),
      {"MPI_Waitall", rounds, 0, part(0.97)}};
  std::erase_if(activity.calls, [](const CallTotals& call) { return call.count == 0; });
  return activity;
}

Usage make_up_usage(const RankPeriod& period) {
  constexpr double kGigabyte = 1e9;
  const std::uint64_t id = period.job.job->id;
  const double busy = 0.9 + 0.1 * scattered_fraction(period.work.sent.bytes + period.rank);
  const double gigabytes =
      (2 + 30 * scattered_fraction(id)) * (1 + 0.1 * scattered_fraction(id << 32 | period.rank));
  return {.cpu = std::chrono::duration_cast<Milliseconds>(period.length * busy),
          .memory = static_cast<std::uint64_t>(gigabytes * kGigabyte)};
}

}  // namespace weft::sim
