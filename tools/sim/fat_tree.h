#pragma once

#include "model/topology.h"

namespace weft::sim {

/// A fat tree in two levels if they hold the hosts, and otherwise in three. Hosts fill the leaves
/// in order, from `n001`, and `oversubscription` of them share an uplink. No port has a LID yet.
/// Throws Failure if there is no such tree.
Topology make_fat_tree(unsigned hosts, unsigned radix, unsigned oversubscription = 1);

}  // namespace weft::sim
