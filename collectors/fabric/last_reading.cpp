#include "collectors/fabric/last_reading.h"

#include <numeric>

namespace weft::fabric {

LastReading summarise(const PortSample& sample, LastReading before) {
  using enum Counter;
  before.at = sample.at;
  before.xmit_data = sample.get(kXmitData).value_or(before.xmit_data);
  before.rcv_data = sample.get(kRcvData).value_or(before.rcv_data);
  before.xmit_wait = sample.get(kXmitWait).value_or(before.xmit_wait);
  if (const auto link_downed = sample.get(kLinkDowned)) {
    before.link_downed = *link_downed;
    before.errors = std::accumulate(&sample.values[std::size_t(kSymbolErrors)],
                                    &sample.values[std::size_t(kQp1Dropped) + 1], std::uint64_t{0});
  }
  return before;
}

bool follows(const LastReading& before, const LastReading& after, LinkRate rate) {
  constexpr Seconds kJitter{0.5};
  const auto limit = capacity(rate);
  const Seconds elapsed = after.at - before.at + kJitter;
  const auto within_reach = [&](std::uint64_t from, std::uint64_t to) {
    const double bytes = static_cast<double>(to - from) * scale(Counter::kXmitData);
    return to >= from && (!limit || bytes <= limit->value * elapsed.count());
  };
  return within_reach(before.xmit_data, after.xmit_data) &&
         within_reach(before.rcv_data, after.rcv_data) && after.xmit_wait >= before.xmit_wait &&
         after.errors == before.errors;
}

}  // namespace weft::fabric
