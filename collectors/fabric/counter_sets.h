#pragma once

#include <cstdint>

#include "collectors/fabric/packet.h"
#include "model/counters.h"

// Readers of the performance management attributes.

namespace weft::fabric {

/// The counters that a device has, by the attribute that holds them.
struct CounterSets {
  CounterMask extended = 0;  ///< In PortCountersExtended, 64 bits wide.
  CounterMask basic = 0;     ///< In PortCounters, 4 to 32 bits wide.

  /// Where there are none, one request reads a port.
  CounterMask only_basic() const { return basic & ~extended; }
};

/// What the standard asks of every device.
CounterSets mandatory_counters();
CounterSets read_counter_sets(Payload class_port_info);

/// Where a counter of PortCounters sticks.
std::uint64_t basic_maximum(Counter counter);
/// These counters, as counter_clear() takes them.
std::uint32_t basic_select(CounterMask counters);

std::uint8_t read_tick(Payload port_samples_control);

void read_extended_counters(Payload payload, CounterMask wanted, PortSample& sample);
void read_basic_counters(Payload payload, CounterMask wanted, PortSample& sample);

}  // namespace weft::fabric
