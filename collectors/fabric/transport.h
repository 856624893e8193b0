#pragma once

#include <array>
#include <chrono>
#include <cstdint>

#include "model/guid.h"
#include "model/time.h"

namespace weft::fabric {

using Instant = std::chrono::steady_clock::time_point;

/// One management datagram, as on the wire.
using Mad = std::array<std::uint8_t, 256>;

struct Address {
  Lid lid = 0;
  std::uint32_t queue_pair = 0;
  std::uint32_t queue_key = 0;
  std::uint8_t service_level = 0;

  bool operator==(const Address&) const = default;
};

struct Arrival {
  Mad mad{};
  std::size_t length = 0;
  bool timed_out = false;  ///< Nobody answered: `mad` starts with the request's own header.
};

/// Carries datagrams to a fabric and back, and keeps the time in which it does so. It may lose,
/// repeat and reorder them, and it may rewrite the upper half of a transaction id. For one thread.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Never waits. False if the datagram was not taken.
  virtual bool send(const Address& to, const Mad& mad, Milliseconds timeout) = 0;

  /// False if nothing has come by `latest`, which may be in the past. Throws Failure if nothing
  /// ever will.
  virtual bool receive(Arrival& arrival, Instant latest) = 0;

  virtual Instant now() const = 0;
};

}  // namespace weft::fabric
