#include "analysis/collective_algorithms.h"

#include <algorithm>
#include <bit>

namespace weft::analysis::algorithms {
namespace {

using Place = std::uint32_t;

/// A member's place counted from the root, as trees are built.
struct FromRoot {
  explicit FromRoot(const Member& member)
      : me(member), place((me.position + me.size - me.root) % me.size) {}

  /// Places beyond the team are passed over.
  void send(Place to, double multiple) const {
    if (to < me.size) me.send((to + me.root) % me.size, multiple);
  }

  /// How many members the binomial tree has from `top` down.
  double subtree(Place top) const { return std::min(top & -top, me.size - top); }

  const Member& me;
  Place place;
};

/// Algorithms that halve or double need a power of two of members, so the first few pair up and one
/// of each pair stands in for both.
struct Folded {
  enum Survivor : std::uint8_t { kEven, kOdd };

  Folded(const Member& member, Survivor which)
      : me(member), size(std::bit_floor(me.size)), paired(2 * (me.size - size)), survivor(which) {}

  Place place_of(Place position) const {
    return position < paired ? position / 2 : position - paired / 2;
  }
  Place place() const { return place_of(me.position); }
  void send(Place to, double multiple) const {
    me.send(to < paired / 2 ? 2 * to + survivor : to + paired / 2, multiple);
  }

  /// Hands the vector over, or sends back `result` of it. False if that is all this member does.
  bool takes_part(double result) const {
    if (me.position >= paired) return true;
    const bool stands_in = me.position % 2 == survivor;
    if (!stands_in || result > 0) me.send(me.position ^ 1, stands_in ? result : 1);
    return stands_in;
  }

  /// Half to the nearest partner, a quarter to the next, and so on.
  void halve(double multiple) const {
    for (Place bit = 1; bit < size; bit *= 2) send(place() ^ bit, multiple / (2 * bit));
  }

  const Member& me;
  Place size;
  Place paired;
  Survivor survivor;
};

void to_next(const Member& me, double multiple) { me.send((me.position + 1) % me.size, multiple); }

void to_others(const Member& me, double multiple) {
  for (Place other = 0; other < me.size; ++other) {
    if (other != me.position) me.send(other, multiple);
  }
}

void broadcast_tree(const Member& me, Place radix) {
  const FromRoot tree{me};
  for (std::uint64_t step = 1; step < me.size && tree.place % (step * radix) == 0; step *= radix) {
    for (Place child = 1; child < radix; ++child) tree.send(tree.place + child * step, 1);
  }
}

/// Some libraries build a tree from position 0, and have that and the root change places.
void with_root_swapped(const Member& me, Algorithm algorithm) {
  const auto swapped = [&](Place place) {
    return place == 0 ? me.root : place == me.root ? 0 : place;
  };
  algorithm({me.size, swapped(me.position), 0,
             [&](Place to, double multiple) { me.send(swapped(to), multiple); }});
}

double all_but_own(const Member& me) { return (me.size - 1.0) / me.size; }

}  // namespace

void broadcast_linear(const Member& me) {
  if (me.position == me.root) to_others(me, 1);
}

void broadcast_chain(const Member& me) {
  const FromRoot chain{me};
  chain.send(chain.place + 1, 1);
}

void broadcast_binary(const Member& me) {
  const FromRoot tree{me};
  const Place width = std::bit_floor(tree.place + 1);
  tree.send(tree.place + width, 1);
  tree.send(tree.place + 2 * width, 1);
}

void broadcast_binomial(const Member& me) { broadcast_tree(me, 2); }
void broadcast_four_nomial(const Member& me) { broadcast_tree(me, 4); }

void broadcast_doubling(const Member& me) {
  const FromRoot tree{me};
  for (Place bit = std::bit_ceil(tree.place + 1); bit < me.size; bit *= 2)
    tree.send(tree.place + bit, 1);
}

void broadcast_doubling_swapped(const Member& me) { with_root_swapped(me, broadcast_doubling); }

void scatter_then_doubling(const Member& me) {
  scatter_binomial(me);
  const FromRoot tree{me};
  allgather_doubling(
      {me.size, tree.place, 0, [&](Place to, double parts) { tree.send(to, parts / me.size); }});
}

void scatter_then_ring(const Member& me) {
  scatter_binomial(me);
  to_next(me, all_but_own(me));
}

void straight_to_root(const Member& me) {
  if (me.position != me.root) me.send(me.root, 1);
}

void reduce_chain(const Member& me) {
  if (const FromRoot chain{me}; chain.place != 0) chain.send(chain.place - 1, 1);
}

void reduce_binomial(const Member& me) {
  if (const FromRoot tree{me}; tree.place != 0) tree.send(tree.place & (tree.place - 1), 1);
}

void halve_then_gather(const Member& me) {
  const Folded team{me, Folded::kEven};
  if (!team.takes_part(0)) return;
  team.halve(1);
  // A root that did not take part gathers in the first place's stead.
  const bool root_sat_out = me.root < team.paired && me.root % 2 == 1;
  const Place root = root_sat_out ? 0 : team.place_of(me.root);
  const Place bit = std::bit_floor(team.place() ^ root);
  const double held = bit == 0 ? 1.0 / team.size : 0.5 / bit;
  if ((team.place() ^ bit) != root) return team.send(team.place() ^ bit, held);
  if (me.position != me.root) me.send(me.root, held);
}

void share_halve_then_gather(const Member& me) {
  if (const Folded team{me, Folded::kEven}; me.position < team.paired && me.position % 2 == 0)
    me.send(me.position + 1, 0.5);
  halve_then_gather(me);
}

void gather_binomial(const Member& me) {
  if (const FromRoot tree{me}; tree.place != 0)
    tree.send(tree.place & (tree.place - 1), tree.subtree(tree.place));
}

void scatter_linear(const Member& me) {
  if (me.position == me.root) part_to_each(me);
}

void scatter_binomial(const Member& me) {
  const FromRoot tree{me};
  for (Place bit = 1; (tree.place & bit) == 0 && tree.place + bit < me.size; bit *= 2) {
    tree.send(tree.place + bit, tree.subtree(tree.place + bit) / me.size);
  }
}

void allreduce_doubling(const Member& me) {
  const Folded team{me, Folded::kOdd};
  if (!team.takes_part(1)) return;
  for (Place bit = 1; bit < team.size; bit *= 2) team.send(team.place() ^ bit, 1);
}

void allreduce_ring(const Member& me) { to_next(me, 2 * all_but_own(me)); }

void halve_then_double(const Member& me) {
  if (const Folded team{me, Folded::kOdd}; team.takes_part(1)) team.halve(2);
}

void share_halve_then_double(const Member& me) {
  // The two of a pair each reduce half, so the one that stays sends half a vector more.
  if (const Folded team{me, Folded::kEven}; team.takes_part(1.5)) team.halve(2);
}

void reduce_then_broadcast(const Member& me) {
  reduce_binomial(me);
  broadcast_doubling(me);
}

void allgather_doubling(const Member& me) {
  if (!std::has_single_bit(me.size)) return allgather_bruck(me);
  for (Place bit = 1; bit < me.size; bit *= 2) me.send(me.position ^ bit, bit);
}

void allgather_bruck(const Member& me) {
  for (Place distance = 1; distance < me.size; distance *= 2) {
    me.send((me.position + me.size - distance) % me.size, std::min(distance, me.size - distance));
  }
}

void allgather_ring(const Member& me) { to_next(me, me.size - 1); }

void allgather_neighbours(const Member& me) {
  if (me.size % 2 == 1) return allgather_ring(me);
  // One part to its partner, and then two at a time to each side in turn.
  const Place to_other_side = me.size / 4 * 2;
  me.send(me.position ^ 1, me.size - 1 - to_other_side);
  if (to_other_side > 0)
    me.send((me.position + (me.position % 2 == 1 ? 1 : me.size - 1)) % me.size, to_other_side);
}

void reduce_scatter_halving(const Member& me) {
  const Folded team{me, Folded::kOdd};
  if (!team.takes_part(1.0 / me.size)) return;
  for (Place bit = 1; bit < team.size; bit *= 2)
    team.send(team.place() ^ bit, double(bit) / team.size);
}

void reduce_scatter_butterfly(const Member& me) {
  const Folded team{me, Folded::kOdd};
  if (!team.takes_part(1.0 / me.size)) return;
  team.halve(1);
  // Each ends up with the part of the member whose place is its own with the bits reversed.
  Place mirror = 0;
  for (Place bit = 1; bit < team.size; bit *= 2)
    mirror = 2 * mirror + ((team.place() & bit) != 0 ? 1 : 0);
  if (mirror != team.place()) team.send(mirror, 1.0 / team.size);
}

void reduce_scatter_sorted_butterfly(const Member& me) { Folded{me, Folded::kOdd}.halve(1); }

void reduce_scatter_ring(const Member& me) { to_next(me, all_but_own(me)); }

void reduce_then_scatter(const Member& me) {
  reduce_binomial(me);
  scatter_linear(me);
}

void scan_chain(const Member& me) { broadcast_chain(me); }

void scan_doubling(const Member& me) {
  for (Place bit = 1; bit < me.size; bit *= 2) {
    if ((me.position ^ bit) < me.size) me.send(me.position ^ bit, 1);
  }
}

void whole_to_each(const Member& me) { to_others(me, 1); }
void part_to_each(const Member& me) { to_others(me, 1.0 / me.size); }

}  // namespace weft::analysis::algorithms
