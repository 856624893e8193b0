#include "tools/sim/cabling.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/sim/chip.h"

namespace weft::sim {

Row Cabling::add_hosts(unsigned count) {
  const auto digits = std::max<std::size_t>(3, std::to_string(count).size());
  for (unsigned n = 1; n <= count; ++n) {
    add(NodeKind::kAdapter, fmt::format("n{:0{}} mlx5_0", n, digits), kConnectX6, 1);
  }
  return {static_cast<unsigned>(nodes_.size()) - count, count};
}

Row Cabling::add_switches(std::string_view tier, unsigned count) {
  const auto digits = std::max<std::size_t>(2, std::to_string(count).size());
  for (unsigned n = 1; n <= count; ++n) {
    add(NodeKind::kSwitch, fmt::format("{}{:0{}}", tier, n, digits), kQuantum, radix_);
  }
  return {static_cast<unsigned>(nodes_.size()) - count, count};
}

void Cabling::cable(unsigned a, unsigned a_port, unsigned b, unsigned b_port) {
  const auto plug = [&](Node& node, unsigned number, const Node& far, unsigned far_number) {
    node.ports.push_back({.number = static_cast<PortNumber>(number),
                          .guid = node.guid,
                          .rate = {4, LinkSpeed::kHdr},
                          .peer = {far.guid, static_cast<PortNumber>(far_number)}});
  };
  plug(nodes_[a], a_port, nodes_[b], b_port);
  plug(nodes_[b], b_port, nodes_[a], a_port);
}

void Cabling::cable(unsigned a, unsigned b) {
  const auto next_port = [&](unsigned node) {
    return static_cast<unsigned>(nodes_[node].ports.size()) + 1;
  };
  cable(a, next_port(a), b, next_port(b));
}

void Cabling::add(NodeKind kind, std::string description, std::uint16_t device_id, unsigned ports) {
  const Guid guid{0x0002'c903'0000'0000 + (nodes_.size() + 1) * 0x10};
  nodes_.push_back({.guid = guid,
                    .system_guid = guid,
                    .kind = kind,
                    .description = std::move(description),
                    .vendor_id = kMellanox,
                    .device_id = device_id,
                    .port_count = static_cast<PortNumber>(ports)});
}

}  // namespace weft::sim
