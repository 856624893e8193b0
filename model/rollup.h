#pragma once

#include <array>
#include <optional>
#include <span>

#include "model/metric.h"

namespace weft {

/// What one counter did during a window.
struct Tally {
  std::uint64_t increase = 0;  ///< In the device's unit.
  Milliseconds covered{};      ///< The time that `increase` took. 0 if nothing is known.
  double peak = 0;             ///< The fastest increase between two samples, in a second.

  double mean() const { return static_cast<double>(increase) / Seconds{covered}.count(); }
  bool operator==(const Tally&) const = default;
};

/// One port during a minute or an hour.
struct Rollup {
  std::array<Tally, kCounterCount> tallies{};

  const Tally& operator[](Counter counter) const { return tallies[std::size_t(counter)]; }
  /// That of the counter that has most.
  Milliseconds covered() const;
  /// Takes in another part of the window.
  void add(const Rollup& more);
  /// Takes each tally of `other` that covers more time.
  void keep_fuller(const Rollup& other);
  /// The rate of the sum of `counters`, in the unit that users see. Its peak is the highest of
  /// theirs.
  std::optional<Stretch> rate(CounterMask counters, TimeRange window) const;

  bool operator==(const Rollup&) const = default;
};

/// From one port's samples in and around `window`, each later than the last. An interval that
/// crosses an end of the window is divided by time, in whole counts, so that windows add up
/// exactly.
Rollup roll_up(std::span<const PortSample> samples, const Cadence& cadence, TimeRange window);

}  // namespace weft
