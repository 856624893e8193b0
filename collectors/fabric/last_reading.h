#pragma once

#include <cstdint>

#include "model/counters.h"
#include "model/link_rate.h"

namespace weft::fabric {

/// Enough of a port's last sample to judge the next one by.
struct LastReading {
  Time at;
  std::uint64_t xmit_data = 0;
  std::uint64_t rcv_data = 0;
  std::uint64_t xmit_wait = 0;
  std::uint64_t link_downed = 0;
  std::uint64_t errors = 0;  ///< All the error counters, added up.
};

/// What a half-read sample lacks is taken from `before`.
LastReading summarise(const PortSample& sample, LastReading before = {});

/// Whether nothing has happened between two readings but traffic that the link can carry.
bool follows(const LastReading& before, const LastReading& after, LinkRate rate);

}  // namespace weft::fabric
