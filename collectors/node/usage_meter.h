#pragma once

#include <map>
#include <vector>

#include "collectors/node/processes.h"
#include "model/usage.h"

namespace weft::node {

/// A rank as it greeted weft-node, or as it hung up.
struct RankSighting {
  Process process;
  JobClaim claim;
  std::uint32_t rank = 0;
};

/// Sorts this host's processes into jobs, and turns their totals into what each job has used since
/// the last look. For one thread at a time.
class UsageMeter {
 public:
  /// What processes have used before `now` is never reported.
  UsageMeter(const ProcessTable& table, Time now);

  /// A rank may come and go between two looks, and needs no environment to be placed.
  void note(const RankSighting& sighting);

  /// A report for each job, without its host or user. `lustre` is the host's I/O since the last
  /// look, which several jobs share by what their processes read and wrote.
  std::vector<UsageReport> look(Time now, std::optional<LustreIo> lustre);

 private:
  struct Followed {
    Process seen;
    std::optional<JobClaim> claim;
    std::optional<std::uint32_t> rank;
    /// Its environment has been read twice, so not only between a fork and its exec.
    bool is_settled = false;
    bool is_alive = true;
    Milliseconds counted{};             ///< Of its own time.
    Milliseconds counted_children{};    ///< Of its children's, with that of those followed here.
    std::optional<std::uint64_t> peak;  ///< Since the last look.
    ProcessIo io;
  };

  struct Tally;

  Followed& follow(const Process& process);
  void scan();
  void place(Followed& process);
  void hand_down_times();
  void count(Followed& process, Tally& tally, bool with_io);
  std::map<JobClaim, Tally> tally_jobs(bool with_io);

  const ProcessTable& table_;
  std::map<pid_t, Followed> processes_;
  std::map<JobClaim, Time> reported_until_;
  Milliseconds began_;  ///< After boot.
  Time last_look_;
};

}  // namespace weft::node
