#include <algorithm>
#include <cctype>

#include "tools/sim/effect.h"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;

Effect link_down(FaultKeys& keys) {
  const auto links = keys.links();
  return {.hold = [=](Conditions& now, Elapsed) { now.down.insert(links.begin(), links.end()); },
          .links_down = links};
}

Effect link_flap(FaultKeys& keys) {
  const auto links = keys.links();
  const Elapsed every = keys.duration("every", 2s);
  const Elapsed down = keys.duration("down", every / 2);
  if (every < 10ms) keys.unfit("every", "at least 10ms");
  if (down <= 0s || down >= every) keys.unfit("down", "a duration shorter than 'every'");
  const auto hold = [=](Conditions& now, Elapsed age) {
    if (age % every < down) now.down.insert(links.begin(), links.end());
  };
  const auto next = [=](Elapsed age) {
    return age - age % every + (age % every < down ? down : every);
  };
  return {.hold = hold, .next_change = next, .links_down = links};
}

LinkRate lower_rate(FaultKeys& keys, PortIndex port) {
  const Fabric& fabric = keys.fabric();
  const Topology& topology = fabric.topology();
  const LinkRate healthy = topology.port(port).rate;
  LinkRate rate = healthy;
  if (keys.has("speed")) {
    const auto expected = "a speed from SDR to " + std::string{to_string(healthy.speed)};
    std::string name = keys.text("speed", expected);
    for (char& c : name) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    rate.speed = parse_link_speed(name).value_or(LinkSpeed::kUnknown);
    if (rate.speed == LinkSpeed::kUnknown || rate.speed > healthy.speed) {
      keys.unfit("speed", expected);
    }
  }
  rate.lanes = static_cast<std::uint8_t>(keys.whole("width", 1, healthy.lanes, healthy.lanes));
  const LinkSpeed older = std::min(fabric.chip(topology.owner(port)).fastest,
                                   fabric.chip(topology.owner(topology.peer(port))).fastest);
  const bool exists = rate.lanes == healthy.lanes || rate.lanes == 1 || rate.lanes % 4 == 0 ||
                      (rate.lanes == 2 && older >= LinkSpeed::kHdr);
  if (!exists) keys.unfit("width", "1, 4 or 8 lanes, or 2 between devices of HDR or later");
  if (rate == healthy) keys.unfit("width", "a 'width' or a 'speed' below the link's own");
  return rate;
}

Effect link_degrade(FaultKeys& keys) {
  std::map<PortIndex, LinkRate> rates;
  for (const PortIndex port : keys.links()) {
    rates[port] = rates[keys.fabric().topology().peer(port)] = lower_rate(keys, port);
  }
  return {.hold = [=](Conditions& now, Elapsed) {
    for (const auto& [port, rate] : rates) now.rates[port] = rate;
  }};
}

Effect power_off(const std::vector<NodeIndex>& nodes) {
  const auto hold = [=](Conditions& now, Elapsed) {
    now.powered_off.insert(nodes.begin(), nodes.end());
  };
  const auto clear_counters = [=](Fabric& fabric, CounterBank& counters) {
    for (const NodeIndex node : nodes) {
      for (PortIndex i = 0; i < fabric.node(node).ports.size(); ++i) {
        const PortIndex port = fabric.topology().first_port(node) + i;
        for (const Counter counter : kCounters) {
          counters.write(port, CounterSet::kNarrow, counter, 0);
          counters.write(port, CounterSet::kExtended, counter, 0);
        }
      }
    }
  };
  return {.hold = hold, .end = clear_counters, .nodes_down = nodes};
}

Effect switch_down(FaultKeys& keys) {
  const auto nodes = keys.nodes();
  for (const NodeIndex node : nodes) {
    if (keys.fabric().node(node).kind == NodeKind::kSwitch) continue;
    keys.unfit("node", "a switch, or use 'reboot' for a host");
  }
  return power_off(nodes);
}

Effect reboot(FaultKeys& keys) {
  Effect effect = power_off(keys.nodes());
  effect.usual_duration = 5s;
  return effect;
}

}  // namespace

FaultKinds link_faults() {
  return {{"link-down", link_down},
          {"link-flap", link_flap},
          {"link-degrade", link_degrade},
          {"switch-down", switch_down},
          {"reboot", reboot}};
}

}  // namespace weft::sim
