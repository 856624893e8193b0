#include "tools/sim/chip.h"

#include <algorithm>
#include <array>

namespace weft::sim {
namespace {

struct Device {
  std::uint16_t id;
  bool is_switch;
  LinkSpeed generation;
};

/// The oldest first.
constexpr std::array<Device, 15> kDevices{{
    {0xbd36, true, LinkSpeed::kQdr},  // InfiniScale IV
    {0xc738, true, LinkSpeed::kFdr},  // SwitchX
    {0xcb20, true, LinkSpeed::kEdr},  // Switch-IB
    {0xcf08, true, LinkSpeed::kEdr},  // Switch-IB 2
    {kQuantum, true, LinkSpeed::kHdr},
    {0xd2f2, true, LinkSpeed::kNdr},   // Quantum-2
    {0xd2f4, true, LinkSpeed::kXdr},   // Quantum-3
    {0x673c, false, LinkSpeed::kQdr},  // ConnectX-2
    {0x1003, false, LinkSpeed::kFdr},  // ConnectX-3
    {0x1011, false, LinkSpeed::kFdr},  // Connect-IB
    {0x1013, false, LinkSpeed::kEdr},  // ConnectX-4
    {0x1017, false, LinkSpeed::kEdr},  // ConnectX-5
    {kConnectX6, false, LinkSpeed::kHdr},
    {0x1021, false, LinkSpeed::kNdr},  // ConnectX-7
    {0x1023, false, LinkSpeed::kXdr},  // ConnectX-8
}};

LinkSpeed fastest_link(const Node& node) {
  LinkSpeed fastest = LinkSpeed::kSdr;
  for (const Port& port : node.ports) fastest = std::max(fastest, port.rate.speed);
  return fastest;
}

}  // namespace

Chip chip_of(const Node& node) {
  const auto* const device = std::ranges::find(kDevices, node.device_id, &Device::id);
  const LinkSpeed generation = device == kDevices.end() ? fastest_link(node) : device->generation;
  const LinkSpeed fastest = std::max(generation, fastest_link(node));
  const bool recent = generation >= LinkSpeed::kHdr;
  const bool is_switch = node.kind == NodeKind::kSwitch;
  return {.tick = static_cast<std::uint8_t>(recent ? 7 : 31),
          .waits_per_lane = !recent,
          .additional_counters = recent || (is_switch && generation == LinkSpeed::kEdr),
          .extended_speeds = fastest >= LinkSpeed::kFdr,
          .vendor_port_info = fastest >= LinkSpeed::kFdr10,
          .fastest = fastest};
}

std::uint16_t typical_device_id(const Node& node) {
  const auto runs_it = [&](const Device& device) {
    return device.is_switch == (node.kind == NodeKind::kSwitch) &&
           device.generation >= fastest_link(node);
  };
  return std::ranges::find_if(kDevices, runs_it)->id;
}

}  // namespace weft::sim
