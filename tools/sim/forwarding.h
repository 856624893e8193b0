#pragma once

#include <vector>

#include "model/routes.h"
#include "tools/sim/conditions.h"

namespace weft::sim {

/// The forwarding tables as the subnet manager has written them. Every topology passed in has the
/// same nodes and cables, working or not.
class Forwarding {
 public:
  /// Routes the fabric as if every link worked.
  explicit Forwarding(const Topology& topology);

  /// Routes over the links that work, by PortIndex. An entry is the planned one if that lies on a
  /// shortest path, or else stays as it is if that does. So a mended fabric has its old routes.
  void repair(const Topology& topology, const std::vector<bool>& working,
              const Favourites& favourites);
  /// Two blocks of LIDs trade their entries.
  void trade(const Topology& topology, Lid a, Lid b, unsigned count);

  const Routes& planned() const { return planned_; }
  /// Empty for any node but a cabled switch.
  const ForwardingTable& table(NodeIndex node) const { return tables_[node]; }

 private:
  class Repair;

  Routes planned_;
  std::vector<ForwardingTable> tables_;  ///< By NodeIndex.
  // What the tables were made for.
  std::vector<bool> working_;
  Favourites favourites_;
};

}  // namespace weft::sim
