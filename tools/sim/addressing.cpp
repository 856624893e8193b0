#include "tools/sim/addressing.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/failure.h"
#include "tools/sim/chip.h"

namespace weft::sim {
namespace {

/// Calls `visit` with each set of ports that share a LID: all of a switch's, or one of another's.
void for_each_address(std::vector<Node>& nodes, const auto& visit) {
  for (Node& node : nodes) {
    const std::size_t size = node.kind == NodeKind::kSwitch ? node.ports.size() : 1;
    for (std::size_t first = 0; first < node.ports.size(); first += size) {
      visit(std::span{node.ports}.subspan(first, size));
    }
  }
}

}  // namespace

void assign_lids(std::vector<Node>& nodes) {
  std::vector<bool> taken(kLastUnicastLid + 1);
  const auto claim = [&](unsigned lid, unsigned lmc) {
    const unsigned end = lid + (1U << lmc);
    if (lid == 0 || end > taken.size()) return false;
    const auto first = taken.begin() + lid;
    const auto last = taken.begin() + end;
    if (std::find(first, last, true) != last) return false;
    std::fill(first, last, true);
    return true;
  };
  std::vector<std::span<Port>> unaddressed;
  for_each_address(nodes, [&](std::span<Port> ports) {
    const Port first = ports.front();
    for (Port& port : ports) {
      port.lid = first.lid;
      port.lmc = first.lmc;
    }
    if (!claim(first.lid, first.lmc)) unaddressed.push_back(ports);
  });
  unsigned next = 1;
  for (const std::span<Port> ports : unaddressed) {
    const unsigned lmc = ports.front().lmc;
    while (next <= kLastUnicastLid && (next % (1U << lmc) != 0 || !claim(next, lmc))) ++next;
    if (next > kLastUnicastLid) {
      throw Failure(fmt::format("the fabric needs more than a subnet's {} LIDs", kLastUnicastLid),
                    "simulate fewer hosts");
    }
    for (Port& port : ports) port.lid = static_cast<Lid>(next);
  }
}

void assign_lid_blocks(std::vector<Node>& nodes, std::uint8_t lmc) {
  for (Node& node : nodes) {
    if (node.kind == NodeKind::kSwitch) continue;
    for (Port& port : node.ports) {
      port.lid = 0;
      port.lmc = lmc;
    }
  }
  assign_lids(nodes);
}

void trade_lids(std::vector<Node>& nodes, Lid a, Lid b, std::uint8_t lmc) {
  const Port block_a{.lid = a, .lmc = lmc};
  const Port block_b{.lid = b, .lmc = lmc};
  const auto overlap = [](const Port& x, const Port& y) {
    return answers_to(x, y.lid) || answers_to(y, x.lid);
  };
  for (Node& node : nodes) {
    for (Port& port : node.ports) {
      if (!overlap(port, block_a) && !overlap(port, block_b)) continue;
      if (port.lmc != lmc || (port.lid != a && port.lid != b)) {
        throw Failure(fmt::format("LIDs {} and {} are in blocks of different sizes", a, b),
                      "choose ports with the same LMC");
      }
      port.lid = port.lid == a ? b : a;
    }
  }
}

}  // namespace weft::sim
