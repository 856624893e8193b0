#pragma once

#include <optional>
#include <vector>

#include "model/records.h"
#include "tools/sim/rank_work.h"
#include "tools/sim/traffic.h"

namespace weft::sim {

/// What a scheduler and the agents would say of a scenario's jobs. It reads no clock.
class JobRecords {
 public:
  /// It refers to `traffic`, which must not have advanced yet, and advances it. `epoch` is when the
  /// scenario begins.
  JobRecords(Traffic& traffic, Time epoch);

  /// The records that have fallen due since the last call.
  std::vector<Record> advance_to(Elapsed moment);
  /// Those, and then the last reports and the ends of the jobs still running, as cancelled.
  std::vector<Record> finish(Elapsed moment);

 private:
  struct JobState {
    std::size_t workload = 0;
    std::vector<std::size_t> streams;  ///< With storage too.
    std::optional<std::uint64_t> run;
    Elapsed reported_until{};
  };

  /// A stream's totals at its last report.
  struct Reported {
    std::uint64_t delivered = 0;
    double wanted = 0;
  };

  const Workload& workload_of(const JobState& job) const;
  JobKey key_of(const JobState& job) const;
  Time time_of(Elapsed moment) const;
  void add_event(const JobState& job, Elapsed moment, std::string end_state);
  /// By rank, since the last call.
  std::vector<RankWork> take_work(const JobState& job);
  void add_reports(JobState& job, Elapsed moment, RankState state);

  Traffic& traffic_;
  Time epoch_;
  Elapsed next_step_{};
  std::uint64_t id_stride_ = 1;  ///< Between a job's runs. It keeps all ids apart.
  std::vector<JobState> jobs_;
  std::vector<Reported> reported_;
  std::vector<Record> due_;
};

}  // namespace weft::sim
