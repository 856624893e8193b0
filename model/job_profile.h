#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "model/mpi_calls.h"
#include "model/node_report.h"

namespace weft {

/// Some of a job's ranks. What is left empty does not narrow it.
struct MpiScope {
  std::optional<Rank> rank;
  std::optional<std::string> host;
  std::optional<std::string> launch;
  std::optional<TimeRange> during;  ///< The reports that overlap it, whole.
};

/// One start of an MPI program.
struct MpiLaunch {
  std::string step;
  std::string program;
  std::string library;
  std::uint32_t world_size = 0;
  TimeRange period;
};

/// What a job's ranks have done, added up.
struct MpiProfile {
  std::uint32_t ranks = 0;  ///< Distinct rank numbers that have reported, in the whole job.
  std::string library;
  bool incomplete = false;  ///< A rank was lost, or has gaps.
  std::uint32_t lost_ranks = 0;
  std::uint32_t running_ranks = 0;
  MpiLoad load;
  std::vector<CallTotals> calls;               ///< By name.
  std::vector<PerformanceVariable> variables;  ///< By name: values summed, the peaks' highest.
  std::vector<ControlVariable> controls;       ///< By name.
  std::vector<MpiLaunch> launches;             ///< By start.

  /// The calls of one category or one mode as if they were one function's, without a name. A
  /// message counts where it is sent, so receives bring neither bytes nor sizes.
  CallTotals total_of(CallCategory category) const;
  CallTotals total_of(CallMode mode) const;
  CallTotals total() const;
};

/// Takes the totals of one launch and host at a time, so that a large job need not be in memory.
class ProfileBuilder {
 public:
  explicit ProfileBuilder(std::optional<Rank> only) : only_(only) {}

  void add(const NodeReport& total);
  /// Empty if the one rank that was asked for has never reported.
  std::optional<MpiProfile> finish() &&;

 private:
  void add(const RankActivity& rank);

  std::optional<Rank> only_;
  MpiProfile profile_;
  std::unordered_set<Rank> ranks_;
  std::map<std::string, CallTotals> calls_;
  std::map<std::string, PerformanceVariable> variables_;
  std::set<ControlVariable> controls_;
  std::map<std::string, MpiLaunch> launches_;
};

/// Over all ranks or just one. Empty if that one has never reported.
std::optional<MpiProfile> profile_of(std::span<const NodeReport> reports, std::optional<Rank> only);

/// One rank of one launch, or all the ranks on a host.
struct RankRow {
  std::optional<Rank> rank;  ///< Empty for a host, and so is the launch.
  std::string launch;
  std::string host;
  std::uint32_t ranks = 1;
  RankState state = RankState::kRunning;  ///< A host's is lost if any is, else running if any is.
  MpiLoad load;

  /// For each rank, on average.
  std::optional<double> seconds_outside_mpi() const;
};

/// Appends a row for each of the report's ranks.
void add_rows(std::vector<RankRow>& rows, const NodeReport& total);
std::vector<RankRow> rows_by_host(std::span<const RankRow> ranks);

/// How unevenly the work outside MPI fell on the ranks of one launch. The seconds are each rank's.
struct Imbalance {
  double least = 0;
  double mean = 0;
  double most = 0;
  RankRow slowest;

  /// The part of the slowest rank's work that an even split would have saved.
  double wasted_share() const { return most > 0 ? 1 - mean / most : 0; }
};

/// Of the launch that took the most time. Empty if no rank's time is known.
std::optional<Imbalance> imbalance_of(std::span<const RankRow> ranks);

/// A function's calls in many jobs.
struct FunctionUse {
  std::string function;
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  double seconds = 0;
  std::uint64_t jobs = 0;
};

struct SiteCalls {
  std::uint64_t jobs = 0;
  std::vector<FunctionUse> functions;  ///< The most time first.
};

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

/// Which part of a job's matrix to give, and how finely. A position is a rank, or a host's place
/// among the job's hosts by name.
struct MatrixShape {
  struct Window {
    std::uint32_t first = 0;
    std::uint32_t last = kMostRanks;
  };

  bool by_host = false;
  Window senders;
  Window receivers;
  /// Neighbouring positions are merged in blocks until neither window has more.
  std::uint32_t most = kMostRanks;
};

struct TrafficMatrix {
  std::uint32_t size = 0;          ///< Positions in the whole job.
  std::uint32_t block = 1;         ///< Blocks are counted from the start of their window.
  std::vector<std::string> hosts;  ///< By position, if those are hosts.
  RankMatrix edges;                ///< Between the first positions of blocks.
};

}  // namespace weft
