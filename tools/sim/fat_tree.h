#pragma once

#include "model/topology.h"

namespace weft::sim {

/// A fat tree of HDR Quantum switches with full bisection, in two levels if they hold the hosts and
/// otherwise in three. Hosts fill the leaves in order, from `n001`. No port has a LID yet.
/// Throws Failure if there is no such tree.
Topology make_fat_tree(unsigned hosts, unsigned radix);

}  // namespace weft::sim
