#include "model/rates.h"

#include <algorithm>

namespace weft {
namespace {

constexpr std::uint8_t kQuantumTick = 7;
constexpr std::uint8_t kSwitchIbTick = 31;

std::optional<std::uint8_t> tick_of_device(std::uint16_t device_id) {
  switch (device_id) {
    case 0xd2f0:  // Quantum
    case 0xd2f2:  // Quantum-2
    case 0xd2f4:  // Quantum-3
      return kQuantumTick;
    case 0xc738:  // SwitchX
    case 0xcb20:  // Switch-IB
    case 0xcf08:  // Switch-IB 2
      return kSwitchIbTick;
    default:
      return std::nullopt;
  }
}

}  // namespace

WaitUnit wait_unit(const Node& node, LinkRate rate) {
  const auto known_tick = node.tick ? node.tick : tick_of_device(node.device_id);
  const auto tick =
      known_tick.value_or(rate.speed >= LinkSpeed::kHdr ? kQuantumTick : kSwitchIbTick);
  // A tick is Tick + 1 symbol times, each a byte per lane. Quantum chips count for the whole port.
  const int lanes = tick == kQuantumTick ? 1 : rate.lanes;
  return {.bytes = (tick + 1.0) * lanes, .estimated = !known_tick};
}

PortScale port_scale(const Topology& topology, PortIndex port) {
  const LinkRate rate = topology.port(port).rate;
  return {.capacity = capacity(rate), .wait = wait_unit(topology.node_of(port), rate)};
}

std::optional<double> increase(const PortSample& before, const PortSample& after, Counter counter) {
  if (!tells_increase(before, after, counter)) return std::nullopt;
  return difference(before, after, counter);
}

bool was_reset(const PortSample& before, const PortSample& after) {
  CounterMask fallen = 0;
  for (std::size_t c = 0; c < kCounterCount; ++c)
    fallen |= CounterMask{after.values[c] < before.values[c]} << c;
  return (fallen & before.known & after.known) != 0;
}

std::optional<double> per_second(const PortSample& before, const PortSample& after,
                                 Counter counter) {
  if (!tells_increase(before, after, counter) || after.at <= before.at) return std::nullopt;
  return difference(before, after, counter) / Seconds{after.at - before.at}.count();
}

PortRates rates_between(const PortSample& before, const PortSample& after, const PortScale& scale) {
  using enum Counter;
  PortRates rates;
  if (after.at <= before.at) return rates;
  const double seconds = Seconds{after.at - before.at}.count();
  const auto rate = [&](Counter counter) { return difference(before, after, counter) / seconds; };
  if (tells_increase(before, after, kXmitData)) rates.xmit = {rate(kXmitData)};
  if (tells_increase(before, after, kRcvData)) rates.rcv = {rate(kRcvData)};
  if (!scale.capacity) return rates;

  // Reply times jitter, so a full link can appear a little more than full.
  const auto fraction = [&](double bytes) { return std::min(1.0, bytes / scale.capacity->value); };
  if (rates.xmit) rates.utilization = fraction(rates.xmit->value);
  if (tells_increase(before, after, kXmitWait))
    rates.stall = fraction(rate(kXmitWait) * scale.wait.bytes);
  return rates;
}

}  // namespace weft
