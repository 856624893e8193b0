#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "model/topology.h"

namespace weft::formats {

/// Gathers what a file says about nodes and cables, in any order, and makes a Topology of it.
class TopologyDraft {
 public:
  /// What one line says of both ends of a cable. Each end's `peer` names the other.
  struct Cable {
    std::size_t line = 0;
    Port near;
    Port far;
  };

  /// Returns the node kept under that GUID, and whether it is new. It lives as long as the draft.
  std::pair<Node&, bool> add_node(Node node);
  /// Throws FormatError if the near port already has another cable.
  void add_cable(const Cable& cable);
  bool empty() const { return nodes_.empty(); }

  /// A cable that is listed at one end only is completed from that line. One whose far end is
  /// cabled elsewhere is left out with a warning. Throws FormatError if a node is missing.
  Topology finish(std::vector<std::string>& warnings) &&;

 private:
  void attach(PortId id, Port port, std::size_t line);

  std::map<Guid, Node> nodes_;
  std::vector<Cable> cables_;
  std::map<PortId, PortId> peers_;
};

}  // namespace weft::formats
