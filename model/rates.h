#pragma once

#include <optional>

#include "model/counters.h"
#include "model/topology.h"

namespace weft {

/// The bytes that a port fails to send for each count of PortXmitWait.
struct WaitUnit {
  double bytes = 0;
  bool estimated = false;  ///< Neither Tick nor the device id said so.
};

WaitUnit wait_unit(const Node& node, LinkRate rate);

/// What turns a port's counts into fractions of its link.
struct PortScale {
  std::optional<BytesPerSecond> capacity;
  WaitUnit wait;
};

PortScale port_scale(const Topology& topology, PortIndex port);

/// Not if either reading lacks the counter, if it is saturated, or if it fell, which means that
/// somebody reset it. Inline, like difference(), for scans of history.
inline bool tells_increase(const PortSample& before, const PortSample& after, Counter counter) {
  const auto c = std::size_t(counter);
  return (before.known & after.known & ~after.saturated & mask_of(counter)) != 0 &&
         after.values[c] >= before.values[c];
}

/// In the unit that users see. Only where tells_increase().
inline double difference(const PortSample& before, const PortSample& after, Counter counter) {
  const auto c = std::size_t(counter);
  return static_cast<double>(after.values[c] - before.values[c]) *
         static_cast<double>(scale(counter));
}

/// How far a counter moved, if the readings tell.
std::optional<double> increase(const PortSample& before, const PortSample& after, Counter counter);

/// Whether any counter fell.
bool was_reset(const PortSample& before, const PortSample& after);

/// The increase over the time between the two replies.
std::optional<double> per_second(const PortSample& before, const PortSample& after,
                                 Counter counter);

/// What a port did between two readings.
struct PortRates {
  std::optional<BytesPerSecond> xmit;
  std::optional<BytesPerSecond> rcv;
  std::optional<double> utilization;  ///< Bytes sent, as a fraction of capacity.
  std::optional<double> stall;        ///< Bytes lost to waiting, as a fraction of capacity.
};

PortRates rates_between(const PortSample& before, const PortSample& after, const PortScale& scale);

}  // namespace weft
