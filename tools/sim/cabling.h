#pragma once

#include <string_view>
#include <vector>

#include "model/topology.h"

namespace weft::sim {

constexpr unsigned divide_up(unsigned a, unsigned b) { return (a + b - 1) / b; }

/// Nodes with consecutive indices.
struct Row {
  unsigned first = 0;
  unsigned count = 0;
};

/// A generated fabric in the making: ConnectX-6 adapters and Quantum switches, joined by 4x HDR.
class Cabling {
 public:
  explicit Cabling(unsigned radix) : radix_(radix) {}

  Row add_hosts(unsigned count);
  /// Named like `leaf01`.
  Row add_switches(std::string_view tier, unsigned count);
  void cable(unsigned a, unsigned a_port, unsigned b, unsigned b_port);
  /// By the next port of each, for nodes whose ports are filled in order.
  void cable(unsigned a, unsigned b);

  Topology finish() && { return Topology{std::move(nodes_)}; }

 private:
  void add(NodeKind kind, std::string description, std::uint16_t device_id, unsigned ports);

  unsigned radix_;
  std::vector<Node> nodes_;
};

}  // namespace weft::sim
