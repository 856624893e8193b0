#include "tools/sim/subnet_agent.h"

#include <algorithm>

namespace weft::sim {
namespace {

using mad::Status;

constexpr std::uint16_t kNodeDescription = 0x10;
constexpr std::uint16_t kNodeInfo = 0x11;
constexpr std::uint16_t kSwitchInfo = 0x12;
constexpr std::uint16_t kPortInfo = 0x15;
constexpr std::uint16_t kLinearForwardingTable = 0x19;
constexpr std::uint16_t kSmInfo = 0x20;
constexpr std::uint16_t kMellanoxPortInfo = 0xff90;

constexpr std::size_t kDataSize = 64;

bool hosts_manager(const Fabric& fabric, Arrival at) {
  return at.node == fabric.local().node && at.port == fabric.local().port &&
         fabric.manager_lid() != 0;
}

unsigned width_code(unsigned lanes) {
  return lanes == 1 ? 1 : lanes == 2 ? 16 : lanes == 8 ? 4 : lanes == 12 ? 8 : 2;
}

/// Faster links show QDR here.
unsigned speed_code(LinkSpeed speed) {
  return speed == LinkSpeed::kSdr ? 1 : speed == LinkSpeed::kDdr ? 2 : 4;
}

/// XDR shows NDR here.
unsigned extended_speed_code(LinkSpeed speed) {
  if (speed < LinkSpeed::kFdr) return 0;
  return 1U << (unsigned(std::min(speed, LinkSpeed::kNdr)) - unsigned(LinkSpeed::kFdr));
}

unsigned and_slower(unsigned code) { return code == 0 ? 0 : code * 2 - 1; }

void write_address(const Fabric& fabric, Arrival at, Bytes data) {
  const LinkSpeed fastest = fabric.chip(at.node).fastest;
  unsigned mask2 = 0;
  if (fastest >= LinkSpeed::kHdr) mask2 |= 0x0030;  // Two lanes, and HDR.
  if (fastest >= LinkSpeed::kNdr) mask2 |= 0x0400;
  if (fastest >= LinkSpeed::kXdr) mask2 |= 0x1800;  // XDR, and the fields that hold it.
  put(data, {64, 64}, kSubnetPrefix);
  put(data, {160, 32}, capability_mask(fabric, at));
  put(data, {480, 16}, mask2);
  if (const Port* const port = fabric.addressed_port(at)) {
    put(data, {128, 16}, port->lid);
    put(data, {144, 16}, fabric.manager_lid());
    put(data, {277, 3}, port->lmc);
  }
}

/// `rate` is empty for a port with no cable.
void write_link(const Chip& chip, std::optional<LinkRate> rate, Bytes data) {
  const LinkRate active = rate.value_or(LinkRate{4, LinkSpeed::kSdr});
  const unsigned widths = 3 | width_code(active.lanes) | (chip.fastest >= LinkSpeed::kHdr ? 16 : 0);
  const unsigned speeds = and_slower(speed_code(chip.fastest));
  const unsigned extended_speeds = and_slower(extended_speed_code(chip.fastest));
  put(data, {232, 8}, widths);                             // LinkWidthEnabled
  put(data, {240, 8}, widths);                             // LinkWidthSupported
  put(data, {248, 8}, width_code(active.lanes));           // LinkWidthActive
  put(data, {256, 4}, speeds);                             // LinkSpeedSupported
  put(data, {260, 4}, rate ? 4 : 1);                       // PortState: Active or Down
  put(data, {264, 4}, rate ? 5 : 2);                       // PortPhysicalState: LinkUp or Polling
  put(data, {268, 4}, 2);                                  // LinkDownDefaultState: Polling
  put(data, {280, 4}, speed_code(active.speed));           // LinkSpeedActive
  put(data, {284, 4}, speeds);                             // LinkSpeedEnabled
  put(data, {288, 4}, 5);                                  // NeighborMTU: 4096
  put(data, {296, 4}, 4);                                  // VLCap: 8 lanes
  put(data, {332, 4}, 5);                                  // MTUCap
  put(data, {344, 4}, 1);                                  // OperationalVLs: VL0 alone
  put(data, {449, 2}, active.speed == LinkSpeed::kXdr);    // LinkSpeedExtActive2
  put(data, {451, 2}, chip.fastest == LinkSpeed::kXdr);    // LinkSpeedExtSupported2
  put(data, {453, 3}, chip.fastest == LinkSpeed::kXdr);    // LinkSpeedExtEnabled2
  put(data, {496, 4}, extended_speed_code(active.speed));  // LinkSpeedExtActive
  put(data, {500, 4}, extended_speeds);                    // LinkSpeedExtSupported
  put(data, {507, 5}, extended_speeds);                    // LinkSpeedExtEnabled
}

/// Port 0 is a switch's own port, and elsewhere the one that the request came in by.
std::optional<PortNumber> selected_port(const Node& node, Arrival at, std::uint64_t modifier) {
  const std::uint64_t number = modifier & 0x7fff'ffff;  // The top bit is a flag.
  if (number > node.port_count) return std::nullopt;
  return number == 0 && node.kind != NodeKind::kSwitch ? at.port : static_cast<PortNumber>(number);
}

Status write_port_info(const Fabric& fabric, Arrival at, std::uint64_t modifier, Bytes data) {
  const Node& node = fabric.node(at.node);
  const auto number = selected_port(node, at, modifier);
  if (!number) return Status::kBadValue;
  const Chip& chip = fabric.chip(at.node);
  put(data, {224, 8}, at.port);  // LocalPortNum
  if (*number == 0) {
    write_address(fabric, at, data);
    write_link(chip, LinkRate{4, chip.fastest}, data);
    return Status::kOk;
  }
  // A switch's outer ports have no address and no capability mask.
  if (node.kind != NodeKind::kSwitch) write_address(fabric, {at.node, *number}, data);
  const Port* const port = node.find_port(*number);
  write_link(chip, port ? std::optional{port->rate} : std::nullopt, data);
  return Status::kOk;
}

Status write_mellanox_port_info(const Fabric& fabric, Arrival at, std::uint64_t modifier,
                                Bytes data) {
  if (!fabric.chip(at.node).vendor_port_info) return Status::kUnsupported;
  const Node& node = fabric.node(at.node);
  const auto number = selected_port(node, at, modifier);
  if (!number) return Status::kBadValue;
  const Port* const port = node.find_port(*number);
  put(data, {56, 8}, 1);                                               // FDR10 is supported,
  put(data, {88, 8}, 1);                                               // enabled
  put(data, {120, 8}, port && port->rate.speed == LinkSpeed::kFdr10);  // and active.
  return Status::kOk;
}

Status write_switch_info(const ForwardingTable& table, Bytes data) {
  put(data, {0, 16}, kLastUnicastLid + 1);      // LinearFDBCap
  put(data, {48, 16}, table.ports.size() - 1);  // LinearFDBTop
  put(data, {88, 5}, 18);                       // LifeTimeValue
  put(data, {132, 1}, 1);                       // EnhancedPort0
  return Status::kOk;
}

Status write_table_block(const ForwardingTable& table, std::uint64_t block, Bytes data) {
  if (block * kDataSize > kLastUnicastLid) return Status::kBadValue;
  for (std::size_t i = 0; i < kDataSize; ++i) {
    data[i] = table.port_for(static_cast<Lid>(block * kDataSize + i));
  }
  return Status::kOk;
}

Status write_sm_info(const Fabric& fabric, Arrival at, Bytes data) {
  if (!hosts_manager(fabric, at)) return Status::kUnsupported;
  put(data, {0, 64}, fabric.addressed_port(at)->guid.value);
  put(data, {164, 4}, 3);  // SMState: Master
  return Status::kOk;
}

Status write_attribute(const Fabric& fabric, Arrival at, const Mad& request, Bytes data) {
  const Node& node = fabric.node(at.node);
  const std::uint64_t modifier = get(request, mad::kModifier);
  const auto routed = fabric.routes().find(node.guid);
  const ForwardingTable* const table =
      routed == fabric.routes().end() ? nullptr : routed->second.get();
  switch (get(request, mad::kAttribute)) {
    case kNodeDescription:
      write_node_description(node, data);
      return Status::kOk;
    case kNodeInfo:
      write_node_info(fabric, at, data);
      return Status::kOk;
    case kPortInfo:
      return write_port_info(fabric, at, modifier, data);
    case kMellanoxPortInfo:
      return write_mellanox_port_info(fabric, at, modifier, data);
    case kSwitchInfo:
      return table ? write_switch_info(*table, data) : Status::kUnsupported;
    case kLinearForwardingTable:
      return table ? write_table_block(*table, modifier, data) : Status::kUnsupported;
    case kSmInfo:
      return write_sm_info(fabric, at, data);
    default:
      return Status::kUnsupported;
  }
}

}  // namespace

std::uint32_t capability_mask(const Fabric& fabric, Arrival at) {
  const Chip& chip = fabric.chip(at.node);
  std::uint32_t mask = 0x0848;  // Traps, SL mapping and the system image GUID.
  if (hosts_manager(fabric, at)) mask |= 0x0002;
  if (chip.extended_speeds) mask |= 0x4000;
  if (chip.fastest >= LinkSpeed::kHdr) mask |= 0x8000;  // CapabilityMask2 is valid.
  return mask;
}

void write_node_info(const Fabric& fabric, Arrival at, Bytes data) {
  const Node& node = fabric.node(at.node);
  const Port* const port = fabric.addressed_port(at);
  put(data, {0, 16}, 0x0101);  // BaseVersion and ClassVersion
  put(data, {16, 8}, node.kind == NodeKind::kSwitch ? 2 : node.kind == NodeKind::kRouter ? 3 : 1);
  put(data, {24, 8}, node.port_count);
  put(data, {32, 64}, node.system_guid.value);
  put(data, {96, 64}, node.guid.value);
  put(data, {160, 64}, (port ? port->guid : node.guid).value);
  put(data, {224, 16}, 1);  // PartitionCap
  put(data, {240, 16}, node.device_id);
  put(data, {288, 8}, at.port);
  put(data, {296, 24}, node.vendor_id);
}

void write_node_description(const Node& node, Bytes data) {
  std::copy_n(node.description.begin(), std::min(node.description.size(), kDataSize), data.begin());
}

void answer_subnet_management(const Fabric& fabric, Arrival at, Mad& packet) {
  if (get(packet, mad::kMethod) != mad::kGet) {
    return mad::mark_answered(packet, Status::kUnsupported);
  }
  const Bytes data = Bytes{packet}.subspan(mad::kData, kDataSize);
  std::ranges::fill(data, 0);
  mad::mark_answered(packet, write_attribute(fabric, at, packet, data));
}

}  // namespace weft::sim
