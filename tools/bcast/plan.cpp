#include "tools/bcast/plan.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

namespace weft::bcast {
namespace {

/// Some ranks, of which the first has the payload, and this rank's position among them.
struct Team {
  Team(const std::vector<int>& members, int rank)
      : ranks(members), me(std::ranges::find(members, rank) - members.begin()) {}

  std::size_t size() const { return ranks.size(); }

  const std::vector<int>& ranks;
  std::size_t me;
};

Plan chain(const Team& team, std::size_t bytes, std::size_t chunk) {
  if (chunk == 0) chunk = bytes;
  const std::size_t pieces = (bytes + chunk - 1) / chunk;
  Plan plan(pieces + 1);
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    const std::size_t offset = piece * chunk;
    const std::size_t length = std::min(chunk, bytes - offset);
    if (team.me > 0) plan[piece].receives.push_back({team.ranks[team.me - 1], offset, length});
    if (team.me + 1 < team.size())
      plan[piece + 1].sends.push_back({team.ranks[team.me + 1], offset, length});
  }
  return plan;
}

/// In each round, everyone who has the payload gives it to radix - 1 others.
Plan tree(const Team& team, std::size_t bytes, std::size_t radix) {
  Plan plan;
  for (std::size_t holders = 1; holders < team.size(); holders *= radix) {
    Round& round = plan.emplace_back();
    const std::size_t reached = std::min(holders * radix, team.size());
    if (team.me < holders) {
      for (std::size_t child = team.me + holders; child < reached; child += holders)
        round.sends.push_back({team.ranks[child], 0, bytes});
    } else if (team.me < reached) {
      round.receives.push_back({team.ranks[team.me % holders], 0, bytes});
    }
  }
  return plan;
}

Plan scatter_allgather(const Team& team, std::size_t bytes) {
  const std::size_t n = team.size();
  // The shares of `count` members, from the `first` on.
  const auto add = [&](std::vector<Transfer>& to, std::size_t peer, std::size_t first,
                       std::size_t count) {
    const std::size_t begin = bytes * first / n;
    const std::size_t end = bytes * std::min(first + count, n) / n;
    if (end > begin) to.push_back({team.ranks[peer], begin, end - begin});
  };
  Plan plan;
  for (std::size_t half = std::bit_ceil(n) / 2; half > 0; half /= 2) {
    Round& round = plan.emplace_back();
    const std::size_t place = team.me % (2 * half);
    if (place == 0 && team.me + half < n) add(round.sends, team.me + half, team.me + half, half);
    if (place == half) add(round.receives, team.me - half, team.me, half);
  }
  // The ring is not closed, since the root lacks nothing.
  for (std::size_t step = 0; step + 1 < n; ++step) {
    Round& round = plan.emplace_back();
    if (team.me + 1 < n) add(round.sends, team.me + 1, (team.me + n - step) % n, 1);
    if (team.me > 0) add(round.receives, team.me - 1, (team.me + n - step - 1) % n, 1);
  }
  return plan;
}

Plan between_hosts(const Orders& orders, std::size_t bytes, std::size_t chunk) {
  if (orders.neighbours.front() != orders.rank) return {};
  const Team leaders{orders.leaders, orders.rank};
  return chunk == 0 ? tree(leaders, bytes, 2) : chain(leaders, bytes, chunk);
}

/// How many switches two addresses share, from the top; one more if they share the host too.
std::ptrdiff_t closeness(const std::string& a, const std::string& b) {
  const auto differs = std::ranges::mismatch(a, b).in1;
  return std::count(a.begin(), differs, '.') + (a == b ? 1 : 0);
}

}  // namespace

Orders::Orders(std::span<const std::string> address_by_rank, int root, int own_rank)
    : rank(own_rank), by_number(address_by_rank.size()) {
  std::iota(by_number.begin(), by_number.end(), 0);
  std::ranges::rotate(by_number, by_number.begin() + root);
  by_place = by_number;
  std::ranges::stable_sort(by_place, {}, [&](int each) {
    return std::pair{-closeness(address_by_rank[each], address_by_rank[root]),
                     std::string_view{address_by_rank[each]}};
  });
  for (const int each : by_place) {
    if (leaders.empty() || address_by_rank[each] != address_by_rank[leaders.back()])
      leaders.push_back(each);
    if (address_by_rank[each] == address_by_rank[rank]) neighbours.push_back(each);
  }
}

Plan plan_for(const BroadcastMethod& method, const Orders& orders, std::size_t bytes) {
  using enum BroadcastAlgorithm;
  const Team everyone{orders.by_number, orders.rank};
  switch (method.algorithm) {
    case kChain:
    case kPipelinedChain:
      return chain(everyone, bytes, method.chunk);
    case kTopologyChain:
      return chain({orders.by_place, orders.rank}, bytes, method.chunk);
    case kKnomial:
      return tree(everyone, bytes, method.radix);
    case kScatterAllgather:
      return scatter_allgather(everyone, bytes);
    case kTwoLevel: {
      Plan plan = between_hosts(orders, bytes, method.chunk);
      std::ranges::move(tree({orders.neighbours, orders.rank}, bytes, 2), std::back_inserter(plan));
      return plan;
    }
    case kTwoLevelNccl:
      return between_hosts(orders, bytes, method.chunk);
    case kLibrary:
    case kNccl:
      break;
  }
  return {};
}

}  // namespace weft::bcast
