#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "analysis/traffic/switch_graph.h"
#include "analysis/traffic/traffic.h"
#include "analysis/traffic/turns.h"
#include "model/routes.h"

namespace weft::analysis {

/// Where traffic goes. A route that breaks off still loads the ports before the break.
/// It refers to its arguments, which must outlive it, and is for one thread at a time.
class Paths {
 public:
  /// Along the forwarding tables.
  Paths(SwitchGraph& graph, const Routes& routes);
  /// For adaptive routing: over all the shortest paths, which a switch chooses among in proportion
  /// to what its ports sent. `sent` is by PortIndex, and NaN where it is unknown. lay() splits
  /// nothing finer than `grain`: a smaller part takes one path, drawn in the same proportions.
  Paths(SwitchGraph& graph, std::span<const double> sent, double grain = 0);

  bool adaptive() const { return !weights_.empty(); }
  const SwitchGraph& graph() const { return graph_; }

  /// The ports that traffic leaves by, each with the fraction that does. Good until the next call.
  std::span<const PortAmount> follow(PortIndex from, PortIndex to);

  /// Adds to `loads` what each port carries. A mesh takes a walk for each receiver, in which all
  /// the senders merge: forwarding goes by destination, so no pair needs a walk of its own.
  void lay(const Traffic& traffic, Tally& loads, Turns* turns = nullptr);

 private:
  /// Traffic's last switch, and the ports that it leaves that by with their fractions.
  struct Destination {
    SwitchIndex last = kNoSwitch;
    Lid lid = 0;
    std::vector<PortAmount> exits;
    double grain = 0;
  };

  struct Exits {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  void trace(PortIndex from, PortIndex to);
  void spread(PortIndex from, PortIndex to);
  void lay_one_by_one(std::span<const Flow> flows, Tally& loads, Turns* turns);
  void lay_by_last_switch(std::span<const Flow> flows, Tally& loads, Turns* turns);
  void lay_mesh(const Mesh& mesh, Tally& loads, Turns* turns);
  std::vector<Destination> destinations_of(const Mesh& mesh) const;
  void descend(const Destination& destination, Tally& loads, Turns* turns);
  void leave(SwitchIndex at, const Destination& destination);
  void choose_exits(std::uint32_t ways, double pieces);
  PortIndex table_exit(SwitchIndex at, Lid lid) const;

  SwitchGraph& graph_;
  std::vector<const ForwardingTable*> tables_;  ///< By SwitchIndex.
  std::vector<double> weights_;                 ///< By PortIndex; only for adaptive routing.

  double grain_ = 0;
  double draw_ = 0;
  /// For each set of ways that has been used: its ports' fractions, summed up to each.
  std::vector<std::vector<double>> splits_;

  std::vector<PortAmount> hops_;
  /// What crosses each port between a first and a last switch, by the two.
  std::unordered_map<std::uint64_t, std::vector<PortAmount>> spreads_;
  Tally spreading_;

  // A descent goes in waves: what has reached switches moves on by one hop.
  Tally reached_;
  std::vector<PortAmount> arrivals_;  ///< The ports that it came by, for the turns.
  std::vector<PortAmount> departures_;
  std::vector<Exits> exits_;  ///< Each reached switch's part of departures_.
};

}  // namespace weft::analysis
