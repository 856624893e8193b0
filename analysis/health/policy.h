#pragma once

#include <chrono>
#include <map>

#include "model/counters.h"

namespace weft::analysis {

/// What counts as a fault, and for how long.
struct HealthPolicy {
  /// Errors and flapping clear after this long without more.
  Milliseconds quiet_time = std::chrono::minutes{15};
  /// What has been gone, or slower than it was, for this long is taken to be meant that way.
  Milliseconds forget_after = std::chrono::hours{24};
  /// A link that goes down this often within the quiet time is flapping.
  unsigned flaps = 3;
  /// More than this many in an hour is an incident. Other counters are not judged.
  std::map<Counter, std::uint64_t> errors_per_hour{
      {Counter::kSymbolErrors, 10},
      {Counter::kLinkErrorRecoveries, 10},
      {Counter::kRcvErrors, 10},
      {Counter::kRcvRemotePhysicalErrors, 100},
      {Counter::kRcvSwitchRelayErrors, 100},
      {Counter::kXmitDiscards, 100},
      {Counter::kXmitConstraintErrors, 100},
      {Counter::kRcvConstraintErrors, 100},
      {Counter::kLocalLinkIntegrityErrors, 10},
      {Counter::kExcessiveBufferOverruns, 10},
      {Counter::kVl15Dropped, 100},
  };
};

/// Errors that arise on the cable at this port. The others tell of congestion, of configuration, or
/// of a cable somewhere else.
inline constexpr CounterMask kCableErrors =
    mask_of(Counter::kSymbolErrors) | mask_of(Counter::kLinkErrorRecoveries) |
    mask_of(Counter::kRcvErrors) | mask_of(Counter::kLocalLinkIntegrityErrors);

}  // namespace weft::analysis
