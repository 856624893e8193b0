#pragma once

#include <memory>
#include <random>
#include <vector>

#include "model/records.h"

namespace weft::bench {

inline constexpr const char* kFabric = "bench";

/// The counters that move.
inline constexpr std::array kTrafficCounters{Counter::kXmitData, Counter::kRcvData,
                                             Counter::kXmitPackets, Counter::kRcvPackets,
                                             Counter::kXmitWait};
/// Those and the error counters, which stay at 0.
inline constexpr CounterMask kReadCounters = mask_of(Counter::kUnicastXmitPackets) - 1;

/// A fat tree with 40% of its links busy. Each of a busy port's five traffic counters varies by up
/// to 5% from sweep to sweep, independently of the others, and reply times jitter. The same
/// arguments give the same samples.
class NoisyFabric {
 public:
  NoisyFabric(unsigned hosts, unsigned radix);

  const Topology& topology() const { return *topology_; }
  /// Its topology and routes.
  std::vector<Record> structure(Time at) const;

  /// Moves on by a second. The result lasts until the next call.
  const Sweep& next_sweep(Time started);

 private:
  /// From -1 to 1.
  double noise() { return static_cast<double>(random_()) / 0x1p63 - 1; }

  std::shared_ptr<const Topology> topology_;
  std::mt19937_64 random_{1};  // NOLINT(*-random-generator-seed, cert-*): runs must repeat.
  std::vector<double> load_;   ///< By PortIndex, as a fraction of the link.
  Sweep sweep_;
};

}  // namespace weft::bench
