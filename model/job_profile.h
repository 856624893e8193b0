#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/node_report.h"

namespace weft {

/// What a job's ranks have done, added up.
struct MpiProfile {
  std::uint32_t ranks = 0;  ///< Distinct rank numbers that have reported, in the whole job.
  std::string library;
  bool incomplete = false;                     ///< A rank was lost.
  std::vector<CallTotals> calls;               ///< By name.
  std::vector<PerformanceVariable> variables;  ///< By name: values summed, the peaks' highest.
};

/// Over all ranks or just one. Empty if that one has never reported.
std::optional<MpiProfile> profile_of(std::span<const NodeReport> reports, std::optional<Rank> only);

/// Bytes from one rank to another, or from one host to another.
template <typename End>
struct TrafficEdge {
  End from;
  End to;
  TrafficKind kind = TrafficKind::kPointToPoint;
  Basis basis = Basis::kMeasured;
  std::uint64_t bytes = 0;

  bool operator==(const TrafficEdge&) const = default;
};

using RankMatrix = std::vector<TrafficEdge<Rank>>;
using HostMatrix = std::vector<TrafficEdge<std::string>>;

}  // namespace weft
