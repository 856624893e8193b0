#include "model/gpu_report.h"

#include <map>

#include "model/gpu/activity.h"

namespace weft {
namespace {

/// Each communicator takes a run of numbers from a start that every host works out alike.
Rank number_of(gpu::CommunicatorId communicator, Rank rank) {
  constexpr std::uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
  return static_cast<Rank>(communicator * kGoldenRatio >> 32) + rank;
}

}  // namespace

std::optional<NodeReport> network_report(const GpuReport& report) {
  const gpu::Activity& activity = *report.activity;
  if (is_imported(activity.source) || activity.members.empty()) return std::nullopt;

  std::map<Rank, RankActivity> ranks;
  for (const gpu::Member& member : activity.members) {
    const Rank rank = number_of(member.key.communicator, member.key.rank);
    ranks[rank] = {.rank = rank, .state = member.state};
  }
  for (const auto& [key, sent] : activity.network) {
    const auto sender = ranks.find(number_of(key.seat.communicator, key.seat.rank));
    // Bytes that were sent for a rank which has already gone still left this host.
    RankActivity& rank = (sender != ranks.end() ? sender : ranks.begin())->second;
    rank.peers.push_back({.peer = number_of(key.seat.communicator, key.peer),
                          .bytes = sent.bytes,
                          .messages = sent.count});
  }

  NodeReport network{.job = report.job,
                     .step = std::string{kGpuStep},
                     .host = report.host,
                     .uid = report.uid,
                     .user = report.user,
                     .program = report.program,
                     .period = report.period,
                     .simulated = report.simulated};
  for (auto& [number, rank] : ranks) network.ranks.push_back(std::move(rank));
  return network;
}

}  // namespace weft
