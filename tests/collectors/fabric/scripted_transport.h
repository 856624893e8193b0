#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "collectors/fabric/engine.h"

// Offsets here are from the InfiniBand specification, not from the code under test.

namespace weft::fabric {

inline void put(std::span<std::uint8_t> bytes, std::size_t offset, std::size_t size,
                std::uint64_t value) {
  for (std::size_t i = size; i-- > 0; value >>= 8U) bytes[offset + i] = std::uint8_t(value);
}

struct Sent {
  Address to;
  Mad mad;
  Milliseconds timeout;
  Instant at;

  bool is_smp() const { return mad[1] != 0x04; }
  int attribute() const { return mad[16] << 8 | mad[17]; }

  Arrival reply(std::uint16_t status = 0) const {
    Arrival arrival{.mad = mad, .length = mad.size()};
    arrival.mad[3] = 0x81;
    put(arrival.mad, 4, 2, mad[1] == 0x81 ? status | 0x8000U : status);
    put(arrival.mad, 8, 4, 0xdeadbeef);  // The kernel's half of the transaction id.
    return arrival;
  }

  Arrival timeout_notice() const { return {.mad = mad, .length = 24, .timed_out = true}; }
};

/// A transport whose clock moves only while the engine waits.
class ScriptedTransport final : public Transport {
 public:
  std::function<void(const Sent&)> on_send;
  std::vector<Sent> sent;
  bool full = false;

  void deliver(const Arrival& arrival, Milliseconds delay = Milliseconds{1}) {
    arrivals_.emplace(now_ + delay, arrival);
  }

  bool send(const Address& to, const Mad& mad, Milliseconds timeout) override {
    if (full) return false;
    sent.push_back({to, mad, timeout, now_});
    if (on_send) on_send(sent.back());
    return true;
  }

  bool receive(Arrival& arrival, Instant latest) override {
    const Instant next = arrivals_.empty() ? Instant::max() : arrivals_.begin()->first;
    now_ = std::max(now_, std::min(next, latest));
    if (next > now_) return false;
    arrival = arrivals_.extract(arrivals_.begin()).mapped();
    return true;
  }

  Instant now() const override { return now_; }

 private:
  Instant now_ = Instant{} + std::chrono::hours{1};
  std::multimap<Instant, Arrival> arrivals_;
};

inline void run_for(Engine& engine, Milliseconds duration) {
  const Instant end = engine.now() + duration;
  while (engine.now() < end) engine.step(end);
}

}  // namespace weft::fabric
