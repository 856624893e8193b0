#include "tools/sim/fat_tree.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/failure.h"
#include "tools/sim/chip.h"

namespace weft::sim {
namespace {

constexpr LinkRate kRate{4, LinkSpeed::kHdr};

unsigned divide_up(unsigned a, unsigned b) { return (a + b - 1) / b; }

/// Nodes with consecutive indices.
struct Row {
  unsigned first = 0;
  unsigned count = 0;
};

class Builder {
 public:
  explicit Builder(unsigned radix) : radix_(radix), half_(radix / 2) {}

  Topology build(unsigned host_count) && {
    const Row hosts = add_hosts(host_count);
    const Row leaves = add_switches("leaf", divide_up(host_count, half_));
    for (unsigned i = 0; i < host_count; ++i) {
      cable(hosts.first + i, 1, leaves.first + i / half_, 1 + i % half_);
    }
    if (leaves.count <= radix_) {
      join(leaves, 1, add_switches("spine", top_count(leaves.count)));
    } else {
      add_pods(leaves);
    }
    return Topology{std::move(nodes_)};
  }

 private:
  void add_pods(Row leaves) {
    const unsigned pods = divide_up(leaves.count, half_);
    const Row spines = add_switches("spine", pods * half_);
    for (unsigned pod = 0; pod < pods; ++pod) {
      const unsigned offset = pod * half_;
      join({leaves.first + offset, std::min(half_, leaves.count - offset)}, 1,
           {spines.first + offset, half_});
    }
    // The Nth spine of every pod meets the Nth group of cores.
    const unsigned group = top_count(pods);
    const Row cores = add_switches("core", half_ * group);
    for (unsigned n = 0; n < half_; ++n) {
      join({spines.first + n, pods}, half_, {cores.first + n * group, group});
    }
  }

  /// The fewest switches that take all the uplinks of `below` switches, equally many from each.
  unsigned top_count(unsigned below) const {
    unsigned count = 1;
    while (half_ % count != 0 || below * (half_ / count) > radix_) ++count;
    return count;
  }

  /// Spreads the uplinks of every `stride`th switch from `lower.first` evenly over `upper`.
  void join(Row lower, unsigned stride, Row upper) {
    const unsigned parallel = half_ / upper.count;
    for (unsigned i = 0; i < lower.count; ++i) {
      for (unsigned uplink = 0; uplink < half_; ++uplink) {
        cable(lower.first + i * stride, half_ + 1 + uplink, upper.first + uplink / parallel,
              1 + i * parallel + uplink % parallel);
      }
    }
  }

  void cable(unsigned a, unsigned a_port, unsigned b, unsigned b_port) {
    const auto plug = [&](Node& node, unsigned number, const Node& far, unsigned far_number) {
      node.ports.push_back({.number = static_cast<PortNumber>(number),
                            .guid = node.guid,
                            .rate = kRate,
                            .peer = {far.guid, static_cast<PortNumber>(far_number)}});
    };
    plug(nodes_[a], a_port, nodes_[b], b_port);
    plug(nodes_[b], b_port, nodes_[a], a_port);
  }

  Row add_hosts(unsigned count) {
    const auto digits = std::max<std::size_t>(3, std::to_string(count).size());
    for (unsigned n = 1; n <= count; ++n) {
      add(NodeKind::kAdapter, fmt::format("n{:0{}} mlx5_0", n, digits), kConnectX6, 1);
    }
    return {static_cast<unsigned>(nodes_.size()) - count, count};
  }

  Row add_switches(std::string_view tier, unsigned count) {
    const auto digits = std::max<std::size_t>(2, std::to_string(count).size());
    for (unsigned n = 1; n <= count; ++n) {
      add(NodeKind::kSwitch, fmt::format("{}{:0{}}", tier, n, digits), kQuantum, radix_);
    }
    return {static_cast<unsigned>(nodes_.size()) - count, count};
  }

  void add(NodeKind kind, std::string description, std::uint16_t device_id, unsigned ports) {
    const Guid guid{0x0002'c903'0000'0000 + (nodes_.size() + 1) * 0x10};
    nodes_.push_back({.guid = guid,
                      .system_guid = guid,
                      .kind = kind,
                      .description = std::move(description),
                      .vendor_id = kMellanox,
                      .device_id = device_id,
                      .port_count = static_cast<PortNumber>(ports)});
  }

  unsigned radix_;
  unsigned half_;
  std::vector<Node> nodes_;
};

}  // namespace

Topology make_fat_tree(unsigned hosts, unsigned radix) {
  if (radix < 4 || radix > 254 || radix % 2 != 0) {
    throw Failure(fmt::format("no fat tree has radix {}", radix),
                  "give an even --radix from 4 to 254");
  }
  const unsigned most = std::min<unsigned>(radix * radix * radix / 4, kLastUnicastLid);
  if (hosts == 0 || hosts > most) {
    throw Failure(
        fmt::format("a fat tree of radix {} holds 1 to {} hosts, not {}", radix, most, hosts),
        "change --fat-tree or --radix");
  }
  return Builder{radix}.build(hosts);
}

}  // namespace weft::sim
