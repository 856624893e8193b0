#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/alert.h"

// How the rules, the receivers of alerts and remote write are doing. Counts are since weftd
// started.

namespace weft::web {

struct RuleStatus {
  AlertRule rule;
  std::size_t pending = 0;
  std::size_t firing = 0;
  std::size_t omitted = 0;
};

/// Of notices for a receiver, and of samples for remote write.
struct DeliveryStatus {
  std::uint64_t delivered = 0;
  std::uint64_t dropped = 0;  ///< Refused for good, or given up for want of room or time.
  std::uint64_t waiting = 0;
  std::uint64_t failures = 0;  ///< Requests.
  std::optional<Time> last_success;
  std::string error;  ///< Why the latest request failed; empty if it did not.
};

struct ReceiverStatus {
  std::string name;
  std::string kind;
  std::string address;  ///< Without the password and the path, which may be secret too.
  DeliveryStatus delivery;
};

}  // namespace weft::web
