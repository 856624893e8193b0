#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/rates.h"

namespace weft {

/// From symbol errors to dropped management packets.
inline constexpr CounterMask kErrorCounters =
    mask_of(Counter::kUnicastXmitPackets) - mask_of(Counter::kSymbolErrors);

/// Something about a port that can be charted.
struct Metric {
  enum class Kind : std::uint8_t { kUtilization, kStall, kCounterRate };

  Kind kind = Kind::kUtilization;
  CounterMask counters = mask_of(Counter::kXmitData);  ///< It follows their sum.

  /// Of a link's capacity. Fractions of several ports are averaged, and rates are added.
  bool is_fraction() const { return kind != Kind::kCounterRate; }
};

inline constexpr Metric kUtilization{};
inline constexpr Metric kStall{Metric::Kind::kStall, mask_of(Counter::kXmitWait)};
inline constexpr Metric kErrorRate{Metric::Kind::kCounterRate, kErrorCounters};

constexpr Metric rate_of(Counter counter) { return {Metric::Kind::kCounterRate, mask_of(counter)}; }

/// `utilization`, `stall`, or `errors` or a counter's name followed by `_per_second`.
std::optional<Metric> parse_metric(std::string_view name);

/// What is known of one port during some time: between two samples, or from a rollup.
struct Stretch {
  TimeRange time;
  double coverage = 1;  ///< The part of that time that `mean` is of.
  double mean = 0;
  double peak = 0;  ///< The highest mean between two samples.

  double covered_seconds() const { return coverage * Seconds{time.length()}.count(); }
  bool operator==(const Stretch&) const = default;
};

/// Turns the rate of the metric's counters into the metric. Unknown if the link's rate is.
std::optional<Stretch> in_metric(Stretch rate, Metric metric, const PortScale& scale);

/// How often a fabric was swept, minute by minute, which tells an outage from a usual wait.
class Cadence {
 public:
  /// The longest wait between two samples that is no outage, where sweeps come this often.
  static constexpr Milliseconds reach(Milliseconds period) { return period * 7 / 2; }

  /// Some sweep of the minute that begins then was to be followed by the next after `period`.
  void note(Time minute, Milliseconds period);

  bool is_outage(TimeRange wait) const { return wait.length() > surely_none_ && is_long(wait); }

 private:
  bool is_long(TimeRange wait) const;

  std::map<Time, Milliseconds> periods_;
  Milliseconds surely_none_{};
};

/// Calls `visit(before, after)` for the neighbours among one port's samples that tell a rate. The
/// counters do give a mean across an outage, but it would pass for readings.
template <typename Visit>
void for_each_interval(std::span<const PortSample> samples, const Cadence& cadence, Visit visit) {
  const auto sent = [&](std::size_t i) {
    return samples[i].values[std::size_t(Counter::kXmitData)];
  };
  for (std::size_t i = 1; i < samples.size(); ++i) {
    // After a clock was put back, the samples of two times alternate, and would give false bursts.
    const bool out_of_turn =
        i + 1 < samples.size() && sent(i + 1) < sent(i) && sent(i - 1) < sent(i + 1);
    if (!out_of_turn && !cadence.is_outage({samples[i - 1].at, samples[i].at})) {
      visit(samples[i - 1], samples[i]);
    }
  }
}

/// Those whose value is not the same in all of the samples.
CounterMask moving_counters(std::span<const PortSample> samples);

/// Appends the rate of the sum of `counters`, in the unit that users see, wherever any of them is
/// known. The samples are one port's, each later than the last.
void append_rates(std::span<const PortSample> samples, const Cadence& cadence, CounterMask counters,
                  std::vector<Stretch>& rates);

}  // namespace weft
