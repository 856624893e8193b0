#pragma once

#include <vector>

#include "model/topology.h"

namespace weft::sim {

/// Keeps the LIDs that are valid and unique, and gives the other ports the lowest free ones.
/// Throws Failure if they run out.
void assign_lids(std::vector<Node>& nodes);

/// Gives every port but the switches' a new block of 2^lmc LIDs. Throws Failure if they run out.
void assign_lid_blocks(std::vector<Node>& nodes, std::uint8_t lmc);

/// The ports that hold the blocks of 2^lmc LIDs at `a` and `b`, if any, trade them. Throws Failure
/// if a port holds only a part of either, or more.
void trade_lids(std::vector<Node>& nodes, Lid a, Lid b, std::uint8_t lmc);

constexpr bool answers_to(const Port& port, unsigned lid) {
  return lid >= port.lid && lid < port.lid + (1U << port.lmc);
}

}  // namespace weft::sim
