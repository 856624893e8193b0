#include "analysis/collectives.h"

#include <bit>

namespace weft::analysis {
namespace {

/// One rank's place in a group, counted from the root.
struct Member {
  const RankGroup& group;
  std::uint32_t size;
  std::uint32_t root;
  std::uint32_t place;
  const PeerVisitor& visit;

  void send(std::uint32_t to, double multiple) const {
    visit(member_at(group, (to + root) % size), multiple);
  }
};

/// In a binomial tree a member's parent is its place with the lowest bit cleared.
void to_children(const Member& me) {
  for (std::uint32_t bit = 1; (me.place & bit) == 0 && me.place + bit < me.size; bit <<= 1) {
    me.send(me.place + bit, 1);
  }
}

void to_parent(const Member& me) {
  if (me.place != 0) me.send(me.place & (me.place - 1), 1);
}

void to_all_others(const Member& me) {
  for (std::uint32_t other = 0; other < me.size; ++other) {
    if (other != me.place) me.send(other, 1.0 / me.size);
  }
}

/// Members beyond the largest power of two hand their vector to a partner and get the result back.
void recursive_doubling(const Member& me) {
  const std::uint32_t core = std::bit_floor(me.size);
  if (me.place >= core) return me.send(me.place - core, 1);
  for (std::uint32_t bit = 1; bit < core; bit <<= 1) me.send(me.place ^ bit, 1);
  if (me.place + core < me.size) me.send(me.place + core, 1);
}

}  // namespace

void expand_collective(const CollectiveTraffic& traffic, Rank sender, const PeerVisitor& visit) {
  // Libraries change from fewest steps to fewest bytes at some tens of kilobytes.
  constexpr std::uint64_t kLargeVector = 1 << 15;
  const auto size = static_cast<std::uint32_t>(group_size(traffic.group));
  const auto position = position_of(traffic.group, sender);
  if (!position || size < 2 || traffic.bytes == 0) return;
  const Member me{traffic.group, size, traffic.root, (*position + size - traffic.root) % size,
                  visit};
  const double all_but_own = (size - 1.0) / size;

  switch (traffic.operation) {
    case Collective::kBroadcast:
      return to_children(me);
    case Collective::kReduce:
      return to_parent(me);
    case Collective::kAllreduce:
      if (traffic.bytes / kLargeVector < traffic.calls) return recursive_doubling(me);
      return me.send(me.place + 1, 2 * all_but_own);
    case Collective::kGather:
      if (me.place != 0) me.send(0, 1);
      return;
    case Collective::kScatter:
      if (me.place == 0) to_all_others(me);
      return;
    case Collective::kAlltoall:
      return to_all_others(me);
    case Collective::kAllgather:
    case Collective::kAllgatherv:
      return me.send(me.place + 1, size - 1.0);
    case Collective::kReduceScatter:
    case Collective::kReduceScatterBlock:
      return me.send(me.place + 1, all_but_own);
    case Collective::kScan:
      if (me.place + 1 < size) me.send(me.place + 1, 1);
      return;
    case Collective::kBarrier:
      return;
  }
}

}  // namespace weft::analysis
