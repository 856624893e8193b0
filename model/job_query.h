#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/guid.h"
#include "model/job.h"
#include "model/node_report.h"

namespace weft {

enum class JobSort : std::uint8_t {
  kStart,
  kEnd,
  kDuration,
  kHosts,
  kUser,
  kName,
  kSuffered,
  kCaused
};
inline constexpr std::array<std::string_view, 8> kJobSortNames{
    "start", "end", "duration", "hosts", "user", "name", "suffered", "caused"};

/// A place in one order of the jobs, which stays put while jobs begin and end.
struct JobCursor {
  Time as_of;  ///< When the first page was asked for. What ran then still sorts as running.
  std::int64_t serial = 0;
  std::string key;  ///< As the database spells it.
};

struct JobSearch {
  enum class Congestion : std::uint8_t { kSuffered, kCaused, kAny };

  std::optional<std::string> id;
  std::optional<std::string> cluster;
  std::optional<std::string> user;
  std::optional<std::string> account;
  std::optional<std::string> partition;
  std::optional<std::string> name;  ///< Part of it, in any case.
  std::optional<std::string> text;  ///< An id, a user, an account or part of a name.
  std::vector<std::string> hosts;   ///< Any of them, as with the next two.
  std::vector<std::string> states;
  std::vector<Guid> switches;
  std::optional<PortId> link;             ///< Either end.
  TimeRange during{Time{}, kLatestTime};  ///< Jobs that ran at some time within it.
  std::optional<Congestion> congestion;

  JobSort sort = JobSort::kStart;
  bool descending = true;
  std::optional<JobCursor> after;
  std::uint32_t limit = 100;
};

/// A job's part in congestion, each on the fabric where it was largest: see Toll.
struct CongestionTimes {
  Seconds suffered{};
  Seconds caused{};
  Seconds lost{};
};

struct ListedJob {
  Job job;
  std::optional<CongestionTimes> congestion;  ///< Empty if it was never diagnosed.
};

struct JobPage {
  std::vector<ListedJob> jobs;
  std::optional<JobCursor> next;
};

/// What is kept of a job after its samples and reports have gone.
struct JobSummary {
  struct Mpi {
    std::uint32_t ranks = 0;
    std::uint64_t calls = 0;
    std::uint64_t bytes = 0;
    Seconds time{};
    std::string top_call;  ///< By time.
  };

  struct Footprint {
    std::uint32_t links = 0;
    std::uint32_t switches = 0;
    Basis basis = Basis::kEstimated;
  };

  /// What its hosts' adapters counted, whoever caused it.
  struct Traffic {
    double xmit_bytes = 0;
    double peak_bytes_per_second = 0;  ///< Of any one adapter, as is peak_stall.
    std::optional<double> mean_stall;
    std::optional<double> peak_stall;
    double coverage = 0;        ///< The fraction of its life that was sampled.
    Milliseconds resolution{};  ///< The length of the rollups that were read; zero for samples.
  };

  std::optional<Time> updated;  ///< Empty until it is first made.
  bool final = false;           ///< The job had ended by then.
  std::optional<Mpi> mpi;
  std::optional<Footprint> footprint;
  std::optional<Traffic> traffic;
  std::optional<CongestionTimes> congestion;
};

}  // namespace weft
