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
  std::map<std::invoke_result_t<KeyOf, const Item&>, std::size_t> places;
  for (std::size_t i = 0; i < totals.size(); ++i) places.emplace(key_of(totals[i]), i);
  for (const Item& item : more) {
    const auto [place, is_new] = places.emplace(key_of(item), totals.size());
    if (is_new) {
      totals.push_back(item);
    } else {
      combine(totals[place->second], item);
    }
  }
}

void accumulate_rank(RankActivity& total, const RankActivity& more, bool is_newest) {
  if (is_newest) total.state = more.state;
  fold(
      total.calls, more.calls, [](const CallTotals& c) { return c.function; },
      [](CallTotals& sum, const CallTotals& c) { sum += c; });
  fold(
      total.peers, more.peers,
      [](const PeerTraffic& p) { return std::tuple{p.peer, p.kind, p.basis}; },
      [](PeerTraffic& sum, const PeerTraffic& p) {
        sum.bytes += p.bytes;
        sum.messages += p.messages;
      });
  fold(
      total.collectives, more.collectives,
      [](const CollectiveTraffic& c) { return std::tuple{c.group, c.operation, c.root}; },
      [](CollectiveTraffic& sum, const CollectiveTraffic& c) {
        sum.calls += c.calls;
        sum.bytes += c.bytes;
      });
  fold(
      total.variables, more.variables, [](const PerformanceVariable& v) { return v.name; },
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
  time += std::min(more.time, std::chrono::nanoseconds::max() - time);
  return *this;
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
      total.ranks, report.ranks, [](const RankActivity& r) { return r.rank; },
      [&](RankActivity& sum, const RankActivity& r) {
        // A rank's last report may be older than its neighbours' latest, and arrive after it.
        const bool ends_rank = sum.state == RankState::kRunning && r.state != RankState::kRunning;
        accumulate_rank(sum, r, is_newest || ends_rank);
      });
}

}  // namespace weft
