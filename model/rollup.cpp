#include "model/rollup.h"

#include <algorithm>
#include <bit>

namespace weft {
namespace {

/// The part of an increase during `interval` that falls within `part` of it.
std::uint64_t share_of(std::uint64_t increase, TimeRange interval, TimeRange part) {
  const auto length = static_cast<std::uint64_t>(interval.length().count());
  const auto until = [&](Time time) {
    const auto passed = static_cast<std::uint64_t>((time - interval.from).count());
    return increase / length * passed + increase % length * passed / length;
  };
  return until(part.to) - until(part.from);
}

}  // namespace

Milliseconds Rollup::covered() const {
  return std::ranges::max(tallies, {}, &Tally::covered).covered;
}

void Rollup::add(const Rollup& more) {
  for (std::size_t c = 0; c < kCounterCount; ++c) {
    tallies[c].increase += more.tallies[c].increase;
    tallies[c].covered += more.tallies[c].covered;
    tallies[c].peak = std::max(tallies[c].peak, more.tallies[c].peak);
  }
}

void Rollup::keep_fuller(const Rollup& other) {
  for (std::size_t c = 0; c < kCounterCount; ++c) {
    if (other.tallies[c].covered > tallies[c].covered) tallies[c] = other.tallies[c];
  }
}

std::optional<Stretch> Rollup::rate(CounterMask counters, TimeRange window) const {
  Milliseconds longest{};
  double sum = 0;
  double peak = 0;
  for (CounterMask rest = counters; rest != 0; rest &= rest - 1) {
    const auto counter = static_cast<Counter>(std::countr_zero(rest));
    const Tally& tally = (*this)[counter];
    const auto unit = static_cast<double>(scale(counter));
    longest = std::max(longest, tally.covered);
    sum += static_cast<double>(tally.increase) * unit;
    peak = std::max(peak, tally.peak * unit);
  }
  if (longest == Milliseconds{}) return std::nullopt;
  const double mean = sum / Seconds{longest}.count();
  return Stretch{window, Seconds{longest} / window.length(), mean, std::max(mean, peak)};
}

Rollup roll_up(std::span<const PortSample> samples, const Cadence& cadence, TimeRange window) {
  // Most counters stand still and are always known, so only the exceptions are visited.
  const CounterMask moving = moving_counters(samples);
  Rollup rollup;
  Milliseconds covered{};
  for_each_interval(samples, cadence, [&](const PortSample& before, const PortSample& after) {
    const TimeRange interval{before.at, after.at};
    const TimeRange part{std::max(before.at, window.from), std::min(after.at, window.to)};
    if (part.from >= part.to) return;
    const double a_second = 1 / Seconds{interval.length()}.count();
    CounterMask known = before.known & after.known & ~after.saturated;
    for (CounterMask rest = known & moving; rest != 0; rest &= rest - 1) {
      const int c = std::countr_zero(rest);
      if (after.values[c] < before.values[c]) {
        known &= ~(CounterMask{1} << c);
        continue;
      }
      const std::uint64_t increase = after.values[c] - before.values[c];
      const std::uint64_t share = part == interval ? increase : share_of(increase, interval, part);
      Tally& tally = rollup.tallies[c];
      tally.increase += share;
      if (share > 0) tally.peak = std::max(tally.peak, static_cast<double>(increase) * a_second);
    }
    covered += part.length();
    for (CounterMask rest = kAllCounters & ~known; rest != 0; rest &= rest - 1) {
      rollup.tallies[std::countr_zero(rest)].covered -= part.length();
    }
  });
  for (Tally& tally : rollup.tallies) tally.covered += covered;
  return rollup;
}

}  // namespace weft
