#pragma once

#include <functional>
#include <list>
#include <map>

#include "tools/sim/effect.h"

namespace weft::sim {

/// Begins and ends faults, and has the subnet manager sweep after them. It reads no clock, and
/// refers to the fabric, the traffic and the counters.
class FaultSchedule {
 public:
  /// Takes the faults of the traffic's scenario, and puts those at 0 in force as if the fabric had
  /// come up with them. The manager sweeps `manager_delay` after a link changes. Throws Failure.
  FaultSchedule(Fabric& fabric, Traffic& traffic, CounterBank& counters, Elapsed manager_delay);

  /// Its `at` counts from `now`. Throws Failure.
  void inject(const Fault& fault, Elapsed now);
  void advance_to(Elapsed now);
  /// Elapsed::max() if nothing is to come.
  Elapsed next_due() const;

  /// Called whenever the traffic has been laid anew.
  std::function<void()> on_change;

 private:
  struct Entry {
    Fault fault;
    Effect effect;
    std::optional<Elapsed> duration;
    Elapsed began{};
    /// Set in place of an effect, by the kinds that end other faults.
    std::function<bool(const Entry&)> ends;
  };

  /// Returns when it begins.
  std::pair<Elapsed, Entry> prepare(const Fault& fault) const;
  std::function<bool(const Entry&)> read_ending(const Fault& fault, FaultKeys& keys) const;
  void begin(Entry entry);
  /// Returns how many it ended.
  std::size_t end_if(const std::function<bool(const Entry&)>& is_over);
  /// Brings the fabric, the counters and the traffic in line with the faults in force.
  void settle();

  Fabric& fabric_;
  Traffic& traffic_;
  CounterBank& counters_;
  Elapsed manager_delay_;
  Elapsed now_{};
  bool has_started_ = false;
  std::multimap<Elapsed, Entry> waiting_;
  std::list<Entry> in_force_;
  Elapsed sweep_due_ = Elapsed::max();
  Elapsed next_due_ = Elapsed::max();  ///< Of the faults in force.
};

}  // namespace weft::sim
