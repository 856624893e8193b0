#pragma once

#include "model/topology.h"

// Fabrics of groups, with equally many links between any two. Hosts fill the groups in order, from
// `n001`. No port has a LID yet. Both throw Failure if there is no such fabric.

namespace weft::sim {

/// The balanced dragonfly. A group is `radix / 2` switches, each cabled to every other, and each
/// gives a quarter of its ports to hosts and a quarter to other groups.
Topology make_dragonfly(unsigned hosts, unsigned radix);

/// Dragonfly+. A group is a fat tree of two levels, whose spines lead to the other groups.
Topology make_dragonfly_plus(unsigned hosts, unsigned radix);

}  // namespace weft::sim
