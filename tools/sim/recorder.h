#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tools/sim/fault_schedule.h"
#include "tools/sim/job_records.h"

namespace weft::sim {

struct Recording {
  std::string fabric = "sim";
  Time start;
  Elapsed interval = std::chrono::seconds{1};  ///< Between sweeps: a multiple of kStep.
  Elapsed manager_delay = std::chrono::milliseconds{200};
};

/// A scenario in virtual time: the records that a collector, a scheduler and the agents would send,
/// as fast as they can be worked out. No datagram is involved, so a sweep takes no time and the
/// faults that spoil replies have no effect. For one thread.
class Recorder {
 public:
  /// Throws Failure.
  Recorder(Fabric fabric, Scenario scenario, Recording recording);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  /// The records up to the next sweep, which comes last. The first is at the start.
  std::vector<Record> next_sweep();
  /// Ends the jobs that still run, at the last sweep.
  std::vector<Record> finish() { return jobs_.finish(traffic_.now()); }

  /// Both as of the last sweep.
  const Fabric& fabric() const { return fabric_; }
  const Traffic& traffic() const { return traffic_; }

 private:
  void announce_changes(Time at, std::vector<Record>& records);
  Sweep sweep(Time at) const;

  Recording recording_;
  Fabric fabric_;
  Traffic traffic_;
  CounterBank counters_;
  FaultSchedule faults_;
  JobRecords jobs_;
  Elapsed next_step_{};
  Elapsed next_sweep_{};

  bool may_have_changed_ = true;
  // What was last announced.
  std::shared_ptr<const Topology> topology_;
  std::optional<SubnetManager> manager_;
  std::vector<SharedTable> tables_;  ///< By NodeIndex.
  std::vector<PortIndex> ports_;     ///< The fabric's indices of the ports in `topology_`.
};

}  // namespace weft::sim
