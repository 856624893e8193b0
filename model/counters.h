#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "model/guid.h"
#include "model/time.h"

namespace weft {

/// The values are bit positions in sent and stored masks: add to the end only.
enum class Counter : std::uint8_t {
  kXmitData,  ///< In 4-byte words, whatever the link's width.
  kRcvData,   ///< In 4-byte words.
  kXmitPackets,
  kRcvPackets,
  kXmitWait,  ///< In ticks: see wait_unit().
  kSymbolErrors,
  kLinkErrorRecoveries,
  kLinkDowned,
  kRcvErrors,
  kRcvRemotePhysicalErrors,
  kRcvSwitchRelayErrors,
  kXmitDiscards,
  kXmitConstraintErrors,
  kRcvConstraintErrors,
  kLocalLinkIntegrityErrors,
  kExcessiveBufferOverruns,
  kVl15Dropped,
  kQp1Dropped,
  kUnicastXmitPackets,
  kUnicastRcvPackets,
  kMulticastXmitPackets,
  kMulticastRcvPackets,
};

inline constexpr std::size_t kCounterCount = 22;

inline constexpr auto kCounters = [] {
  std::array<Counter, kCounterCount> all{};
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<Counter>(i);
  return all;
}();

using CounterMask = std::uint32_t;

inline constexpr CounterMask kAllCounters = (CounterMask{1} << kCounterCount) - 1;
constexpr CounterMask mask_of(Counter counter) { return CounterMask{1} << unsigned(counter); }

/// The name that users see, such as `xmit_bytes`. It goes with values multiplied by scale().
std::string_view to_string(Counter counter);

/// What one count is in the unit that users see: 4 for the data counters, otherwise 1.
constexpr std::uint64_t scale(Counter counter) {
  return counter == Counter::kXmitData || counter == Counter::kRcvData ? 4 : 1;
}

/// One reading of one port's counters, exactly as the device gave them.
struct PortSample {
  PortId port;
  Time at;                    ///< When the reply with the data counters arrived.
  CounterMask known = 0;      ///< The counters that were read; the rest hold 0.
  CounterMask saturated = 0;  ///< Those stuck at their maximum, which count nothing more.
  std::array<std::uint64_t, kCounterCount> values{};

  /// Records a value read from a field of the given width.
  void set(Counter counter, std::uint64_t value, unsigned bits = 64) {
    const std::uint64_t maximum = ~std::uint64_t{0} >> (64 - bits);
    values[std::size_t(counter)] = value;
    known |= mask_of(counter);
    saturated = value == maximum ? saturated | mask_of(counter) : saturated & ~mask_of(counter);
  }

  std::optional<std::uint64_t> get(Counter counter) const {
    if ((known & mask_of(counter)) == 0) return std::nullopt;
    return values[std::size_t(counter)];
  }

  bool is_saturated(Counter counter) const { return (saturated & mask_of(counter)) != 0; }
  bool operator==(const PortSample&) const = default;
};

}  // namespace weft
