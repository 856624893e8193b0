#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/guid.h"
#include "model/node_report.h"

namespace weft {

/// Kinds are stored by name.
enum class RootKind : std::uint8_t { kIncast, kOversubscribed, kSlowReceiver, kDegradedLink };

std::string_view to_string(RootKind kind);
std::optional<RootKind> parse_root_kind(std::string_view name);

struct Culprit {
  JobKey job;
  double share = 0;  ///< Of the load offered to a root; in a verdict, of the harm by others.
  Basis basis = Basis::kEstimated;
  std::vector<JobKey> indistinguishable;  ///< Culprits that share its hosts and have no agent.

  bool operator==(const Culprit&) const = default;
};

struct Victim {
  JobKey job;
  double loss = 0;  ///< The fraction of its throughput that this tree costs it.
  bool crosses_root = false;

  bool operator==(const Victim&) const = default;
};

/// A bottleneck, and the ports that wait because of it, during one interval.
struct CongestionTree {
  PortId root;
  PortId peer;       ///< The other end of the root's link.
  std::string name;  ///< Of the root's node.
  std::string peer_name;
  RootKind kind = RootKind::kOversubscribed;
  bool uneven = false;  ///< Links beside the root have room: the routes are at fault, not the size.
  double utilization = 0;
  double lost = 0;                   ///< Bytes a second that senders could not send.
  std::vector<PortId> victim_ports;  ///< Those that wait most first.
  std::vector<Culprit> culprits;     ///< The largest first.
  std::vector<Victim> victims;       ///< The worst hit first.

  bool operator==(const CongestionTree&) const = default;
};

/// One job's part in an episode. It can be both culprit and victim.
struct EpisodeJob {
  JobKey job;
  TimeRange during;
  Seconds caused{};    ///< How long it was a culprit: the largest, or with a fifth of the bytes.
  Seconds suffered{};  ///< How long it was a victim.
  Seconds carried{};   ///< Its share of the root, summed over time.
  Seconds lost{};      ///< Its loss as a victim, summed over time.
  Basis basis = Basis::kEstimated;

  bool operator==(const EpisodeJob&) const = default;
};

/// The life of one root. It is identified by its fabric, root and start.
struct Episode {
  std::string fabric;
  TimeRange during;  ///< Up to when it was last seen.
  bool open = true;
  Time peak_at;
  CongestionTree peak;  ///< When it lost most.
  double lost_bytes = 0;
  std::vector<EpisodeJob> jobs;

  bool operator==(const Episode&) const = default;
};

/// A tree as it stood at some moment of its episode.
struct StandingTree {
  Time since;  ///< The episode's start.
  Time at;
  CongestionTree tree;
};

struct EpisodeSearch {
  TimeRange during{Time{}, kLatestTime};  ///< Episodes that lasted at some time within it.
  std::optional<std::string> fabric;
  std::optional<std::int64_t> job;  ///< Its serial in the database.
  std::optional<PortId> root;
  bool worst_first =
      false;  ///< By lost bytes, or by what the job lost. Otherwise the latest first.
  std::uint32_t limit = 100;
};

}  // namespace weft
