#pragma once

#include <bit>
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

/// Range 0 holds the empty messages, and range N those of 2^(N-1) to 2^N - 1 bytes.
using SizeRange = std::uint8_t;
inline constexpr SizeRange kLastSizeRange = 64;
constexpr SizeRange size_range(std::uint64_t bytes) { return SizeRange(std::bit_width(bytes)); }
constexpr std::uint64_t smallest_in(SizeRange range) {
  return range == 0 ? 0 : 1ULL << (range - 1);
}
constexpr std::uint64_t largest_in(SizeRange range) {
  return range == 0 ? 0 : 2 * smallest_in(range) - 1;
}

/// The part of a function's totals that falls in one range of sizes.
struct SizeTotals {
  SizeRange range = 0;
  std::uint64_t count = 0;  ///< Messages: a persistent request has one for each start.
  std::uint64_t bytes = 0;
  std::chrono::nanoseconds time{};

  bool operator==(const SizeTotals&) const = default;
};

/// Both lists are ordered by range, and `totals` stays so.
void add_sizes(std::vector<SizeTotals>& totals, const std::vector<SizeTotals>& more);

struct CallTotals {
  std::string function;  ///< Like `MPI_Send`.
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;  ///< The payload that the caller sent or, for a receive, what arrived.
  std::chrono::nanoseconds time{};  ///< With the part so far of a call that has yet to return.
  std::vector<SizeTotals> sizes;    ///< Ordered by range. Empty for a function without a payload.

  CallTotals& operator+=(const CallTotals& more);
  bool operator==(const CallTotals&) const = default;
};

/// What a rank sent to one other rank, or to a block of them.
struct PeerTraffic {
  Rank peer = 0;
  TrafficKind kind = TrafficKind::kPointToPoint;
  Basis basis = Basis::kMeasured;
  std::uint64_t bytes = 0;
  std::uint64_t messages = 0;
  /// Above 1, this is a remainder: the sum of the smaller edges to the `span` ranks from `peer` on.
  /// Take it as spread evenly over them.
  std::uint32_t span = 1;
  bool fetched = false;  ///< The bytes came from the peer instead, as with MPI_Get.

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
  kBarrier,             ///< 0.
  kBroadcast,           ///< The buffer, on every rank.
  kReduce,              ///< The vector.
  kAllreduce,           ///< The vector.
  kGather,              ///< This rank's part.
  kScatter,             ///< All the parts, on every rank.
  kAllgather,           ///< This rank's part.
  kAlltoall,            ///< All the parts that this rank sends, its own too.
  kReduceScatter,       ///< The whole input vector.
  kScan,                ///< The vector.
  kAllgatherv,          ///< The mean of all the ranks' parts.
  kReduceScatterBlock,  ///< The whole input vector.
};
inline constexpr Collective kLastCollective = Collective::kReduceScatterBlock;

/// One rank's part in the collectives of one kind and one range of sizes on one group. The pairs
/// are left to a model, because an all-to-all on 4,096 hosts has 16.8 million of them. Bytes that a
/// report gives as PeerTraffic do not appear here as well.
struct CollectiveTraffic {
  RankGroup group;
  Collective operation = Collective::kBarrier;
  std::uint32_t root = 0;  ///< A position in the group; 0 for operations without a root.
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;    ///< Summed over the calls.
  bool non_blocking = false;  ///< Or persistent. Libraries have other algorithms for these.

  std::uint64_t bytes_per_call() const { return calls == 0 ? bytes : bytes / calls; }

  bool operator==(const CollectiveTraffic&) const = default;
};

/// An MPI_T performance variable, summed over its elements. These are readings, not increases.
struct PerformanceVariable {
  std::string name;
  double value = 0;         ///< The latest sample.
  double peak = 0;          ///< The highest sample so far.
  bool cumulative = false;  ///< It counts events, as opposed to showing a level.

  bool operator==(const PerformanceVariable&) const = default;
};

/// An MPI_T control variable that was not left at its default.
struct ControlVariable {
  std::string name;
  std::string value;
  std::string source;  ///< What set it, like `environment` or `file`.

  auto operator<=>(const ControlVariable&) const = default;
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

  /// For how much of the period the rank was between MPI_Init and MPI_Finalize; 0 if unknown.
  std::chrono::nanoseconds elapsed{};
  bool has_gaps = false;  ///< Some of what the rank did could not be recorded.

  bool operator==(const RankActivity&) const = default;
};

/// Summed over the rank's threads, so it can be more than `elapsed`.
std::chrono::nanoseconds time_in_mpi(const RankActivity& rank);

/// Keeps the `most` largest edges to single ranks, and sums the others into remainders.
void cap_peers(std::vector<PeerTraffic>& peers, std::uint32_t world_size, std::size_t most);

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
  std::vector<ControlVariable> controls;  ///< Reported once, by the host of rank 0.
  /// Read from a profile: the ranks' totals since they started, which may be known already.
  bool imported = false;

  bool operator==(const NodeReport&) const = default;
};

/// Adds `report` to a running total for the same launch and host. Reports may come in any order.
void accumulate(NodeReport& total, const NodeReport& report);

}  // namespace weft
