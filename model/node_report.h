#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/job.h"

// The values of the enumerations here are sent and stored: add to their ends only.

namespace weft {

/// How a number came to be, from the most to the least direct.
enum class Basis : std::uint8_t { kMeasured, kModelled, kEstimated, kImported };
std::string_view to_string(Basis basis);

enum class TrafficKind : std::uint8_t { kPointToPoint, kCollective, kRma };
std::string_view to_string(TrafficKind kind);

/// A rank in MPI_COMM_WORLD.
using Rank = std::uint32_t;

struct CallTotals {
  std::string function;  ///< Like `MPI_Send`.
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;  ///< The payload that the caller sent or, for a receive, what arrived.
  std::chrono::nanoseconds time{};

  CallTotals& operator+=(const CallTotals& more);
  bool operator==(const CallTotals&) const = default;
};

/// What a rank sent to one other rank.
struct PeerTraffic {
  Rank peer = 0;
  TrafficKind kind = TrafficKind::kPointToPoint;
  Basis basis = Basis::kMeasured;
  std::uint64_t bytes = 0;
  std::uint64_t messages = 0;

  bool operator==(const PeerTraffic&) const = default;
};

/// The ranks first, first + stride, ...
struct RankRun {
  Rank first = 0;
  std::uint32_t count = 0;
  std::int32_t stride = 1;

  auto operator<=>(const RankRun&) const = default;
};

/// A communicator's members in its own order. Most are a single run.
using RankGroup = std::vector<RankRun>;

/// No launch or group may be larger: it bounds the work that one report can cause.
inline constexpr std::uint32_t kMostRanks = 1 << 22;

std::uint64_t group_size(const RankGroup& group);
/// `position` must be below the group's size.
Rank member_at(const RankGroup& group, std::uint32_t position);
std::optional<std::uint32_t> position_of(const RankGroup& group, Rank rank);

/// With what CollectiveTraffic::bytes means for each.
enum class Collective : std::uint8_t {
  kBarrier,        ///< 0.
  kBroadcast,      ///< The buffer, on every rank.
  kReduce,         ///< The vector.
  kAllreduce,      ///< The vector.
  kGather,         ///< This rank's part.
  kScatter,        ///< All the parts on the root; 0 elsewhere.
  kAllgather,      ///< This rank's part.
  kAlltoall,       ///< All the parts that this rank sends, its own too.
  kReduceScatter,  ///< The whole input vector.
  kScan,           ///< The vector.
};

/// One rank's part in the collectives of one kind on one group. The pairs are left to a model,
/// because an all-to-all on 4,096 hosts has 16.8 million of them. Bytes that a report gives as
/// PeerTraffic do not appear here as well.
struct CollectiveTraffic {
  RankGroup group;
  Collective operation = Collective::kBarrier;
  std::uint32_t root = 0;  ///< A position in the group; 0 for operations without a root.
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;  ///< Summed over the calls.

  bool operator==(const CollectiveTraffic&) const = default;
};

/// An MPI_T performance variable, summed over its elements. These are readings, not increases.
struct PerformanceVariable {
  std::string name;
  double value = 0;  ///< The latest sample.
  double peak = 0;   ///< The highest sample so far.

  bool operator==(const PerformanceVariable&) const = default;
};

/// kLost: the process went away without reaching MPI_Finalize.
enum class RankState : std::uint8_t { kRunning, kFinished, kLost };
std::string_view to_string(RankState state);

struct RankActivity {
  Rank rank = 0;
  RankState state = RankState::kRunning;
  std::vector<CallTotals> calls;
  std::vector<PeerTraffic> peers;
  std::vector<CollectiveTraffic> collectives;
  std::vector<PerformanceVariable> variables;

  bool operator==(const RankActivity&) const = default;
};

/// What the ranks of one MPI launch did on one host during one period. Successive reports do not
/// overlap, and each lists every rank that was alive, idle or not: that is how the server learns
/// which host a peer is on.
struct NodeReport {
  JobKey job;
  std::string step;  ///< Tells a job's launches apart, each of which numbers its ranks from 0.
  std::string host;
  std::optional<std::uint32_t> uid;  ///< Vouched for by the kernel.
  std::string user;
  std::string program;
  std::string library;  ///< Like `Open MPI v4.1.4`.
  std::uint32_t world_size = 0;
  TimeRange period;
  bool simulated = false;
  std::vector<RankActivity> ranks;

  bool operator==(const NodeReport&) const = default;
};

/// Adds `report` to a running total for the same launch and host. Reports may come in any order.
void accumulate(NodeReport& total, const NodeReport& report);

}  // namespace weft
