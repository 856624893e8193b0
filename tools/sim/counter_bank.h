#pragma once

#include <array>
#include <unordered_map>

#include "tools/sim/traffic.h"

namespace weft::sim {

/// A port keeps its counters twice, and each copy is reset by itself.
enum class CounterSet : std::uint8_t { kNarrow, kExtended };

/// The width of a counter in PortCounters, or 0 if it is not there.
unsigned narrow_bits(Counter counter);

/// Every port's counters, at the traffic's present moment. It refers to the fabric and the traffic.
class CounterBank {
 public:
  using Counts = std::array<std::uint64_t, kCounterCount>;

  CounterBank(const Fabric& fabric, Traffic& traffic) : fabric_(fabric), traffic_(traffic) {}

  void advance_to(Elapsed moment) { traffic_.advance_to(moment); }
  /// Not yet cut to the width of a field.
  Counts read(PortIndex port, CounterSet set) const;
  /// The counter goes on from this value.
  void write(PortIndex port, CounterSet set, Counter counter, std::uint64_t value);
  void count_one(PortIndex port, Counter counter);
  /// Replaces all earlier rates.
  void set_error_rates(const ErrorRates& rates);
  /// Call after a port's link has changed: on older chips, its width is in PortXmitWait's unit.
  void note_width(PortIndex port);

 private:
  struct History {
    std::array<double, kCounterCount> events{};  ///< At `rates_since_`.
    std::array<double, kCounterCount> rates{};
    unsigned lanes = 0;
    double bytes_waited = 0;  ///< Those already among the events, as ticks.
    // For each CounterSet: what was last written, and the count since the start at that time.
    std::array<Counts, 2> written{};
    std::array<Counts, 2> written_at{};
  };

  History& history_of(PortIndex port);
  Counts since_start(PortIndex port, const History* history) const;
  double ticks_waited(PortIndex port, const History* history) const;

  const Fabric& fabric_;
  Traffic& traffic_;
  std::unordered_map<PortIndex, History> histories_;  ///< Of the ports that anything happened to.
  Elapsed rates_since_{};
};

}  // namespace weft::sim
