#include "tools/sim/fat_tree.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/failure.h"
#include "tools/sim/cabling.h"
#include "tools/sim/chip.h"

namespace weft::sim {
namespace {

class Builder {
 public:
  Builder(unsigned radix, unsigned leaf_uplinks)
      : radix_(radix), half_(radix / 2), leaf_uplinks_(leaf_uplinks), fabric_(radix) {}

  Topology build(unsigned host_count) && {
    const Row hosts = fabric_.add_hosts(host_count);
    const Row leaves = fabric_.add_switches("leaf", divide_up(host_count, half_));
    for (unsigned i = 0; i < host_count; ++i) {
      fabric_.cable(hosts.first + i, 1, leaves.first + i / half_, 1 + i % half_);
    }
    if (leaves.count <= radix_) {
      const Row spines = fabric_.add_switches("spine", top_count(leaves.count, leaf_uplinks_));
      join(leaves, 1, leaf_uplinks_, spines);
    } else {
      add_pods(leaves);
    }
    return std::move(fabric_).finish();
  }

 private:
  void add_pods(Row leaves) {
    const unsigned pods = divide_up(leaves.count, half_);
    const Row spines = fabric_.add_switches("spine", pods * leaf_uplinks_);
    for (unsigned pod = 0; pod < pods; ++pod) {
      const unsigned offset = pod * half_;
      join({leaves.first + offset, std::min(half_, leaves.count - offset)}, 1, leaf_uplinks_,
           {spines.first + pod * leaf_uplinks_, leaf_uplinks_});
    }
    // The Nth spine of every pod meets the Nth group of cores.
    const unsigned group = top_count(pods, half_);
    const Row cores = fabric_.add_switches("core", leaf_uplinks_ * group);
    for (unsigned n = 0; n < leaf_uplinks_; ++n) {
      join({spines.first + n, pods}, leaf_uplinks_, half_, {cores.first + n * group, group});
    }
  }

  /// The fewest switches that take all the uplinks of `below` switches, equally many from each.
  unsigned top_count(unsigned below, unsigned uplinks) const {
    unsigned count = 1;
    while (uplinks % count != 0 || below * (uplinks / count) > radix_) ++count;
    return count;
  }

  /// Spreads the uplinks of every `stride`th switch from `lower.first` evenly over `upper`.
  void join(Row lower, unsigned stride, unsigned uplinks, Row upper) {
    const unsigned parallel = uplinks / upper.count;
    for (unsigned i = 0; i < lower.count; ++i) {
      for (unsigned uplink = 0; uplink < uplinks; ++uplink) {
        fabric_.cable(lower.first + i * stride, half_ + 1 + uplink, upper.first + uplink / parallel,
                      1 + i * parallel + uplink % parallel);
      }
    }
  }

  unsigned radix_;
  unsigned half_;
  unsigned leaf_uplinks_;
  Cabling fabric_;
};

}  // namespace

Topology make_fat_tree(unsigned hosts, unsigned radix, unsigned oversubscription) {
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
  if (oversubscription == 0 || radix / 2 % oversubscription != 0) {
    throw Failure(
        fmt::format("a leaf's {} hosts cannot share uplinks by {}", radix / 2, oversubscription),
        fmt::format("give an --oversubscription that divides {}", radix / 2));
  }
  return Builder{radix, radix / 2 / oversubscription}.build(hosts);
}

}  // namespace weft::sim
