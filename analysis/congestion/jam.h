#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/traffic/readings.h"
#include "analysis/traffic/traffic.h"
#include "analysis/traffic/turns.h"

namespace weft::analysis {

/// Whether the port waited for more than the odd moment.
bool waits(const Readings& readings, PortIndex port);
/// Whether it sent about all that its link can carry.
bool is_full(const Readings& readings, PortIndex port);

/// What each port waits for. A port waits when the next switch has no room for its packets, and
/// that is because they queue for an exit that is full, or that waits in its turn. So stalls are
/// followed downstream, along the turns that the traffic takes, to a port that is full, or that a
/// host does not take packets from. Those are the roots.
/// It refers to its arguments, which must outlive it.
class Jam {
 public:
  /// `turns` must have every port that waits or is full.
  Jam(const SwitchGraph& graph, const Readings& readings, const Turns& turns);

  /// Each root with its fraction of the port's wait. What is missing from 1 could not be traced.
  std::span<const PortAmount> roots_of(PortIndex port) const { return roots_[port]; }

  /// The exit of the next switch that takes nearly all of a full port's traffic, if there is one.
  std::optional<PortIndex> main_exit(PortIndex port) const;

 private:
  enum class State : std::uint8_t { kUntraced, kTracing, kTraced };

  void weigh_feeders();
  double pressure(PortIndex exit) const;
  double passed_on(PortIndex exit) const;
  std::vector<PortAmount> blocked_exits(PortIndex port) const;
  PortIndex settle(PortIndex root) const;
  void trace(PortIndex port, int depth);

  const SwitchGraph& graph_;
  const Readings& readings_;
  const Turns& turns_;
  /// By exit: the slowdown of the ports that feed it, weighted by how much of it each feeds.
  std::vector<double> feeders_slowdown_;
  std::vector<State> states_;
  std::vector<std::vector<PortAmount>> roots_;
  SparseSums mix_;
};

}  // namespace weft::analysis
