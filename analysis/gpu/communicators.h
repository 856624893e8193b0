#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/gpu/picture.h"

namespace weft::gpu {

/// One communicator, from every source and host that knows of it.
struct Communicator {
  /// Where a rank is, or its bare number if it has not reported.
  End end_of(Rank rank) const;
  /// Empty unless a debug log gave them.
  std::span<const Channel> channels_of(Rank rank) const;

  std::string name;
  std::uint32_t size = 0;
  std::uint32_t hosts = 0;  ///< 0 if unknown.
  RankGroup world_ranks;
  std::map<Rank, End> places;
  std::map<Rank, std::vector<Channel>> channels;
  std::uint64_t nvlink_bandwidth = 0;
  bool live = false;           ///< The plugin counted its calls.
  std::vector<Calls> calls;    ///< Each call once.
  std::vector<Calls> sampled;  ///< The same calls again, by site.
  std::vector<NetworkBytes> network;
  std::vector<Connection> connections;
};

using Communicators = std::map<CommunicatorId, Communicator>;

/// The live sources must come first.
Communicators gather_communicators(std::span<const HostActivity> activities);

/// The channels that NCCL set up for it, or else the most that a large collective used; 0 if
/// unknown.
std::uint32_t channel_count(const Communicator& communicator);

/// Whether an imported file tells again what a live agent of that kind has counted on its host.
bool is_covered(const HostActivity& imported, Source live, std::span<const HostActivity> all);

}  // namespace weft::gpu
