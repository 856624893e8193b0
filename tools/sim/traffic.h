#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tools/sim/adaptive_routing.h"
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
    // Its flows. Under adaptive routing there are several, which may take different paths.
    std::uint32_t first_flow = 0;
    std::uint32_t flows = 1;
  };

  /// What the traffic needs to know of the fabric's state.
  struct Layout {
    std::vector<double> capacities;  ///< By PortIndex, in bytes per second.
    std::vector<double> line_rates;  ///< The same, were no receiver slow.
    double bursts = 0;
    std::shared_ptr<const AdaptiveRouting> adaptive;  ///< Null where the tables give the path.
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
  /// The path of its first flow.
  std::span<const PortIndex> route(std::size_t stream) const {
    return flows_[streams_[stream].first_flow].hops;
  }

  // How things stand at this moment.
  std::span<const Flow> flows() const { return flows_; }
  const Shares& shares() const { return shares_; }
  std::span<const double> capacities() const { return layout_.capacities; }

 private:
  void add_streams(const Fabric& fabric, std::size_t index);
  void require_routes() const;
  void take_step();
  /// Brings the totals up to the present, before anything that they depend on changes.
  void close_totals();
  void share_anew();
  void add_bursts();
  double seconds_since_change() const { return Seconds{now_ - changed_}.count(); }

  Scenario scenario_;
  Layout layout_;             ///< Without its routes, which the flows have.
  std::vector<bool> routed_;  ///< By stream.
  std::vector<Stream> streams_;
  std::vector<Flow> flows_;

  Elapsed now_{};
  Elapsed next_step_{};
  Elapsed changed_{};            ///< When the demands last changed.
  std::vector<double> demands_;  ///< By workload.
  std::vector<double> wishes_;   ///< By stream, in bytes per second, with a route or without.
  std::vector<double> rates_;    ///< By stream, in bytes per second.
  Shares shares_;
  // The totals at `changed_`.
  std::vector<double> sent_;
  std::vector<double> waited_;
  std::vector<double> delivered_;
  std::vector<double> wanted_;
};

}  // namespace weft::sim
