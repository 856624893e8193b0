#include "model/metric.h"

#include <algorithm>
#include <bit>

#include "model/rates.h"

namespace weft {

std::optional<Metric> parse_metric(std::string_view name) {
  if (name == "utilization") return kUtilization;
  if (name == "stall") return kStall;
  if (name == "errors_per_second") return kErrorRate;
  for (const Counter counter : kCounters) {
    if (name == std::string{to_string(counter)} + "_per_second") return rate_of(counter);
  }
  return std::nullopt;
}

std::optional<Stretch> in_metric(Stretch rate, Metric metric, const PortScale& scale) {
  if (!metric.is_fraction()) return rate;
  if (!scale.capacity) return std::nullopt;
  const double bytes = metric.kind == Metric::Kind::kStall ? scale.wait.bytes : 1;
  // Reply times jitter, so a full link can appear a little more than full.
  rate.mean = std::min(1.0, rate.mean * bytes / scale.capacity->value);
  rate.peak = std::min(1.0, rate.peak * bytes / scale.capacity->value);
  return rate;
}

void Cadence::note(Time minute, Milliseconds period) {
  surely_none_ = periods_.empty() ? reach(period) : std::min(surely_none_, reach(period));
  periods_[minute] = std::max(periods_[minute], period);
}

bool Cadence::is_long(TimeRange wait) const {
  const auto allows = [&](Time end) {
    const auto found = periods_.find(std::chrono::floor<std::chrono::minutes>(end));
    return found != periods_.end() && wait.length() <= reach(found->second);
  };
  return !allows(wait.from) && !allows(wait.to);
}

CounterMask moving_counters(std::span<const PortSample> samples) {
  std::array<std::uint64_t, kCounterCount> changed{};
  for (const PortSample& sample : samples) {
#pragma GCC unroll kCounterCount  // Which keeps `changed` in registers.
    for (std::size_t c = 0; c < kCounterCount; ++c) {
      changed[c] |= sample.values[c] ^ samples[0].values[c];
    }
  }
  CounterMask moving = 0;
  for (std::size_t c = 0; c < kCounterCount; ++c) moving |= CounterMask{changed[c] != 0} << c;
  return moving;
}

void append_rates(std::span<const PortSample> samples, const Cadence& cadence, CounterMask counters,
                  std::vector<Stretch>& rates) {
  for_each_interval(samples, cadence, [&](const PortSample& before, const PortSample& after) {
    bool any = false;
    double sum = 0;
    for (CounterMask rest = counters; rest != 0; rest &= rest - 1) {
      const auto counter = static_cast<Counter>(std::countr_zero(rest));
      if (!tells_increase(before, after, counter)) continue;
      sum += difference(before, after, counter);
      any = true;
    }
    if (!any) return;
    const double rate = sum / Seconds{after.at - before.at}.count();
    rates.emplace_back(TimeRange{before.at, after.at}, 1.0, rate, rate);
  });
}

}  // namespace weft
