#pragma once

#include <cstdint>
#include <functional>

// The textbook algorithms of collectives, as what one member sends to the others.

namespace weft::analysis::algorithms {

/// One member of a team, whose positions run from 0.
struct Member {
  std::uint32_t size = 0;
  std::uint32_t position = 0;
  std::uint32_t root = 0;
  /// Takes a position, and a multiple of CollectiveTraffic::bytes.
  std::function<void(std::uint32_t, double)> send;
};

using Algorithm = void (*)(const Member&);

// Broadcasts. In the binomial tree neighbours talk last; in the doubling tree, first.
void broadcast_linear(const Member& me);
void broadcast_chain(const Member& me);
void broadcast_binary(const Member& me);
void broadcast_binomial(const Member& me);
void broadcast_doubling(const Member& me);
void broadcast_doubling_swapped(const Member& me);
void broadcast_four_nomial(const Member& me);
void scatter_then_doubling(const Member& me);
void scatter_then_ring(const Member& me);

// Towards the root. The first serves a gather too.
void straight_to_root(const Member& me);
void reduce_chain(const Member& me);
void reduce_binomial(const Member& me);
void halve_then_gather(const Member& me);
void share_halve_then_gather(const Member& me);
void gather_binomial(const Member& me);

void scatter_linear(const Member& me);
void scatter_binomial(const Member& me);

void allreduce_doubling(const Member& me);
void allreduce_ring(const Member& me);
void halve_then_double(const Member& me);
void share_halve_then_double(const Member& me);
void reduce_then_broadcast(const Member& me);

void allgather_doubling(const Member& me);  ///< Bruck's, unless the size is a power of two.
void allgather_bruck(const Member& me);
void allgather_ring(const Member& me);
void allgather_neighbours(const Member& me);

void reduce_scatter_halving(const Member& me);
void reduce_scatter_butterfly(const Member& me);
/// For equal parts among a power of two, which are put in such an order that each ends in place.
void reduce_scatter_sorted_butterfly(const Member& me);
void reduce_scatter_ring(const Member& me);
void reduce_then_scatter(const Member& me);

void scan_chain(const Member& me);
void scan_doubling(const Member& me);

// These two send alike to every other member.
void whole_to_each(const Member& me);
void part_to_each(const Member& me);

}  // namespace weft::analysis::algorithms
