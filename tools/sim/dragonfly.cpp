#include "tools/sim/dragonfly.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/failure.h"
#include "tools/sim/cabling.h"
#include "tools/sim/chip.h"

namespace weft::sim {
namespace {

struct Shape {
  unsigned width = 0;  ///< The switches in a group that have hosts, and those with global links.
  unsigned ports = 0;  ///< How many of either each of them has.
  unsigned groups = 0;
};

Shape shape_of(unsigned hosts, unsigned radix, unsigned part) {
  if (radix < 4 || radix > 252 || radix % part != 0) {
    throw Failure(fmt::format("no such dragonfly has radix {}", radix),
                  fmt::format("give a --radix from 4 to 252 that divides by {}", part));
  }
  const unsigned in_group = radix / 2 * (radix / part);
  const unsigned most = std::min<unsigned>(in_group * (in_group + 1), kLastUnicastLid);
  if (hosts == 0 || hosts > most) {
    throw Failure(
        fmt::format("such a dragonfly of radix {} holds 1 to {} hosts, not {}", radix, most, hosts),
        "change the number of hosts or --radix");
  }
  return {.width = radix / 2, .ports = radix / part, .groups = divide_up(hosts, in_group)};
}

Row add_hosts_and_leaves(Cabling& fabric, unsigned host_count, Shape shape) {
  const Row hosts = fabric.add_hosts(host_count);
  const Row leaves = fabric.add_switches("leaf", shape.groups * shape.width);
  for (unsigned i = 0; i < host_count; ++i) {
    fabric.cable(hosts.first + i, leaves.first + i / shape.ports);
  }
  return leaves;
}

/// A group's switches take turns, so that the links to any other group are spread over them.
void join_groups(Cabling& fabric, Row switches, Shape shape) {
  if (shape.groups < 2) return;
  const unsigned parallel = shape.width * shape.ports / (shape.groups - 1);
  std::vector<unsigned> turns(shape.groups);
  const auto next_in = [&](unsigned group) {
    return switches.first + group * shape.width + turns[group]++ % shape.width;
  };
  for (unsigned a = 0; a < shape.groups; ++a) {
    for (unsigned b = a + 1; b < shape.groups; ++b) {
      for (unsigned link = 0; link < parallel; ++link) fabric.cable(next_in(a), next_in(b));
    }
  }
}

}  // namespace

Topology make_dragonfly(unsigned hosts, unsigned radix) {
  const Shape shape = shape_of(hosts, radix, 4);
  Cabling fabric{radix};
  const Row leaves = add_hosts_and_leaves(fabric, hosts, shape);
  for (unsigned a = 0; a < leaves.count; ++a) {
    for (unsigned b = a + 1; b % shape.width != 0; ++b) {
      fabric.cable(leaves.first + a, leaves.first + b);
    }
  }
  join_groups(fabric, leaves, shape);
  return std::move(fabric).finish();
}

Topology make_dragonfly_plus(unsigned hosts, unsigned radix) {
  const Shape shape = shape_of(hosts, radix, 2);
  Cabling fabric{radix};
  const Row leaves = add_hosts_and_leaves(fabric, hosts, shape);
  const Row spines = fabric.add_switches("spine", leaves.count);
  for (unsigned leaf = 0; leaf < leaves.count; ++leaf) {
    const unsigned first_spine = spines.first + leaf - leaf % shape.width;
    for (unsigned i = 0; i < shape.width; ++i) fabric.cable(leaves.first + leaf, first_spine + i);
  }
  join_groups(fabric, spines, shape);
  return std::move(fabric).finish();
}

}  // namespace weft::sim
