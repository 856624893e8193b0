#include "model/node_report.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

namespace weft {
namespace {

/// Folds `more` into `totals`: items with the same key are combined, and the rest appended.
template <typename Item, typename KeyOf, typename Combine>
void fold(std::vector<Item>& totals, const std::vector<Item>& more, KeyOf key_of, Combine combine) {
  // Successive reports mostly list the same things in the same order, and then one pass does it.
  auto item = more.begin();
  for (auto total = totals.begin(); total != totals.end() && item != more.end(); ++total) {
    if (key_of(*total) == key_of(*item)) combine(*total, *item++);
  }
  if (item == more.end()) return;

  totals.reserve(totals.size() + (more.end() - item));  // Keys refer to the items.
  std::map<std::invoke_result_t<KeyOf, const Item&>, Item*> places;
  for (Item& total : totals) places.emplace(key_of(total), &total);
  for (; item != more.end(); ++item) {
    if (const auto place = places.find(key_of(*item)); place != places.end()) {
      combine(*place->second, *item);
    } else {
      Item& added = totals.emplace_back(*item);
      places.emplace(key_of(added), &added);
    }
  }
}

void add_time(std::chrono::nanoseconds& total, std::chrono::nanoseconds more) {
  total += std::min(more, std::chrono::nanoseconds::max() - total);
}

void add_peers(std::vector<PeerTraffic>& totals, const std::vector<PeerTraffic>& more) {
  fold(
      totals, more,
      [](const PeerTraffic& p) { return std::tuple{p.peer, p.span, p.kind, p.basis, p.fetched}; },
      [](PeerTraffic& sum, const PeerTraffic& p) {
        sum.bytes += p.bytes;
        sum.messages += p.messages;
      });
}

void accumulate_rank(RankActivity& total, const RankActivity& more, bool is_newest) {
  if (is_newest) total.state = more.state;
  fold(
      total.calls, more.calls, [](const CallTotals& c) { return std::string_view{c.function}; },
      [](CallTotals& sum, const CallTotals& c) { sum += c; });
  add_peers(total.peers, more.peers);
  add_time(total.elapsed, more.elapsed);
  total.has_gaps |= more.has_gaps;
  fold(
      total.collectives, more.collectives,
      [](const CollectiveTraffic& c) {
        return std::tuple<const RankGroup&, Collective, std::uint32_t, bool, SizeRange>{
            c.group, c.operation, c.root, c.non_blocking, size_range(c.bytes_per_call())};
      },
      [](CollectiveTraffic& sum, const CollectiveTraffic& c) {
        sum.calls += c.calls;
        sum.bytes += c.bytes;
      });
  fold(
      total.variables, more.variables,
      [](const PerformanceVariable& v) { return std::string_view{v.name}; },
      [&](PerformanceVariable& kept, const PerformanceVariable& v) {
        if (is_newest) kept.value = v.value;
        kept.peak = std::max(kept.peak, v.peak);
      });
}

}  // namespace

std::string_view to_string(Basis basis) {
  return std::array{"measured", "modelled", "estimated", "imported"}.at(std::size_t(basis));
}

std::string_view to_string(TrafficKind kind) {
  return std::array{"p2p", "collective", "rma"}.at(std::size_t(kind));
}

std::string_view to_string(RankState state) {
  return std::array{"running", "finished", "lost"}.at(std::size_t(state));
}

CallTotals& CallTotals::operator+=(const CallTotals& more) {
  count += more.count;
  bytes += more.bytes;
  add_time(time, more.time);
  add_sizes(sizes, more.sizes);
  return *this;
}

void add_sizes(std::vector<SizeTotals>& totals, const std::vector<SizeTotals>& more) {
  for (const SizeTotals& size : more) {
    auto sum = std::ranges::lower_bound(totals, size.range, {}, &SizeTotals::range);
    if (sum == totals.end() || sum->range != size.range) sum = totals.insert(sum, {size.range});
    sum->count += size.count;
    sum->bytes += size.bytes;
    add_time(sum->time, size.time);
  }
}

std::chrono::nanoseconds time_in_mpi(const RankActivity& rank) {
  std::chrono::nanoseconds total{};
  for (const CallTotals& calls : rank.calls) add_time(total, calls.time);
  return total;
}

void cap_peers(std::vector<PeerTraffic>& peers, std::uint32_t world_size, std::size_t most) {
  if (peers.size() <= most) return;
  const auto singles = std::ranges::partition(peers, [](const auto& p) { return p.span > 1; });
  if (singles.size() <= most) return;
  const auto smaller = singles.begin() + static_cast<std::ptrdiff_t>(most);
  std::ranges::nth_element(singles, smaller, std::greater{}, &PeerTraffic::bytes);
  std::vector<PeerTraffic> rest(smaller, peers.end());
  peers.erase(smaller, peers.end());

  // A power of two, so that blocks tend to end where hosts do.
  constexpr std::uint32_t kMostBlocks = 64;
  const std::uint32_t block =
      std::bit_ceil(std::max(2U, (world_size + kMostBlocks - 1) / kMostBlocks));
  for (PeerTraffic& edge : rest) {
    if (edge.peer >= world_size) continue;
    edge.peer -= edge.peer % block;
    edge.span = std::min(block, world_size - edge.peer);
  }
  add_peers(peers, rest);
}

std::uint64_t group_size(const RankGroup& group) {
  std::uint64_t size = 0;
  for (const RankRun& run : group) size += run.count;
  return size;
}

Rank member_at(const RankGroup& group, std::uint32_t position) {
  auto run = group.begin();
  for (; position >= run->count; ++run) position -= run->count;
  return static_cast<Rank>(run->first + std::int64_t{run->stride} * position);
}

std::optional<std::uint32_t> position_of(const RankGroup& group, Rank rank) {
  std::uint32_t passed = 0;
  for (const RankRun& run : group) {
    const std::int64_t distance = std::int64_t{rank} - run.first;
    const std::int64_t steps = run.stride == 0 ? 0 : distance / run.stride;
    if (steps >= 0 && steps < run.count && steps * run.stride == distance) {
      return passed + static_cast<std::uint32_t>(steps);
    }
    passed += run.count;
  }
  return std::nullopt;
}

void accumulate(NodeReport& total, const NodeReport& report) {
  const bool is_newest = report.period.to >= total.period.to;
  total.period = {std::min(total.period.from, report.period.from),
                  std::max(total.period.to, report.period.to)};
  total.world_size = std::max(total.world_size, report.world_size);
  fold(
      total.controls, report.controls, [](const ControlVariable& c) { return c; },
      [](auto&, auto&) {});

  fold(
      total.ranks, report.ranks, [](const RankActivity& r) { return r.rank; },
      [&](RankActivity& sum, const RankActivity& r) {
        // A rank's last report may be older than its neighbours' latest, and arrive after it.
        const bool ends_rank = sum.state == RankState::kRunning && r.state != RankState::kRunning;
        accumulate_rank(sum, r, is_newest || ends_rank);
      });
}

}  // namespace weft
