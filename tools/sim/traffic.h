#pragma once

#include <span>
#include <vector>

#include "tools/sim/fabric.h"
#include "tools/sim/fair_share.h"
#include "tools/sim/scenario.h"

namespace weft::sim {

/// Flow control and framing take the rest of a full link.
inline constexpr double kUsableCapacity = 0.99;

/// A scenario's bytes on a fabric, as time goes by. It reads no clock, and what it says of a moment
/// does not depend on the moments asked about before. For one thread; a copy goes its own way.
class Traffic {
 public:
  /// One rail's part of what a rank sends to another.
  struct Stream {
    std::size_t workload = 0;
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    PortIndex source = 0;
    PortIndex destination = 0;
    double full_demand = 0;  ///< In bytes per second, when the workload's demand is 1.
  };

  /// What the traffic needs to know of the fabric's state.
  struct Layout {
    std::vector<double> capacities;  ///< By PortIndex, in bytes per second.
    /// By stream. One that has no route, there and back, sends nothing.
    std::vector<std::optional<std::vector<PortIndex>>> routes;
  };

  /// Throws Failure if a host is not on the fabric or cannot reach its peer.
  Traffic(const Fabric& fabric, Scenario scenario);

  /// A moment that has passed leaves it where it is.
  void advance_to(Elapsed moment);

  Elapsed now() const { return now_; }

  Layout lay_out(const Fabric& fabric) const;
  /// It holds from the present moment on.
  void adopt(Layout layout);

  // Totals since the start.
  double bytes_sent(PortIndex port) const;
  double bytes_waited(PortIndex port) const;
  double bytes_delivered(std::size_t stream) const;
  double bytes_wanted(std::size_t stream) const;

  const Scenario& scenario() const { return scenario_; }
  /// Ordered by workload, sender and receiver.
  std::span<const Stream> streams() const { return streams_; }
  std::span<const PortIndex> route(std::size_t stream) const { return flows_[stream].hops; }

 private:
  void add_streams(const Fabric& fabric);
  void take_step();
  /// Brings the totals up to the present, before anything that they depend on changes.
  void close_totals();
  void share_anew();
  double seconds_since_change() const;

  Scenario scenario_;
  std::vector<double> capacities_;
  std::vector<bool> routed_;  ///< By stream.
  std::vector<Stream> streams_;
  std::vector<Flow> flows_;  ///< One for each stream.

  Elapsed now_{};
  Elapsed next_step_{};
  Elapsed changed_{};            ///< When the demands last changed.
  std::vector<double> demands_;  ///< By workload.
  std::vector<double> wishes_;   ///< By stream, in bytes per second, with a route or without.
  Shares shares_;
  // The totals at `changed_`.
  std::vector<double> sent_;
  std::vector<double> waited_;
  std::vector<double> delivered_;
  std::vector<double> wanted_;
};

}  // namespace weft::sim
