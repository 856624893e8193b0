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

unsigned second_speed_code(LinkSpeed speed) { return speed == LinkSpeed::kXdr ? 1 : 0; }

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
  if (fabric.lid_of(at) == 0) return;
  put(data, {128, 16}, fabric.lid_of(at));
  put(data, {144, 16}, fabric.manager_lid());
  put(data, {277, 3}, fabric.addressed_port(at)->lmc);
}

/// At protection level 1, only those who know the key are shown it.
void write_key(const Fabric& fabric, Arrival at, const Mad& request, Bytes data) {
  const std::uint64_t key = fabric.management_key(at);
  if (key == 0) return;
  const unsigned protection = fabric.device(at.node).key.protection;
  if (protection == 0 || get(request, mad::kManagementKey) == key) put(data, {0, 64}, key);
  put(data, {272, 2}, protection);
}

/// The most that a port offers. A healthy link runs at the best that its ends have in common, so
/// where both chips could do more, the port is taken to be split or held back by its cable.
LinkRate best_rate(const Fabric& fabric, NodeIndex node, std::optional<PortIndex> port) {
  const LinkSpeed own = fabric.chip(node).fastest;
  if (!port) return {4, own};
  const Topology& topology = fabric.topology();
  const LinkRate healthy = topology.port(*port).rate;
  const LinkSpeed far = fabric.chip(topology.owner(topology.peer(*port))).fastest;
  return {healthy.lanes, far > healthy.speed ? healthy.speed : own};
}

void write_link(const Chip& chip, LinkRate best, Link link, Bytes data) {
  const bool is_up = link.state != PortState::kDown;
  const LinkRate active = is_up ? link.rate : LinkRate{best.lanes, LinkSpeed::kSdr};
  unsigned widths = width_code(best.lanes);
  for (const unsigned lanes : {1U, 2U, 4U, 8U}) {
    const bool exists = lanes != 2 || chip.fastest >= LinkSpeed::kHdr;
    if (exists && lanes < best.lanes) widths |= width_code(lanes);
  }
  const unsigned speeds = and_slower(speed_code(best.speed));
  const unsigned extended_speeds = and_slower(extended_speed_code(best.speed));
  put(data, {232, 8}, widths);                             // LinkWidthEnabled
  put(data, {240, 8}, widths);                             // LinkWidthSupported
  put(data, {248, 8}, width_code(active.lanes));           // LinkWidthActive
  put(data, {256, 4}, speeds);                             // LinkSpeedSupported
  put(data, {260, 4}, static_cast<unsigned>(link.state));  // PortState
  put(data, {264, 4}, is_up ? 5 : 2);                      // PortPhysicalState: LinkUp or Polling
  put(data, {268, 4}, 2);                                  // LinkDownDefaultState: Polling
  put(data, {280, 4}, speed_code(active.speed));           // LinkSpeedActive
  put(data, {284, 4}, speeds);                             // LinkSpeedEnabled
  put(data, {288, 4}, 5);                                  // NeighborMTU: 4096
  put(data, {296, 4}, 4);                                  // VLCap: 8 lanes
  put(data, {332, 4}, 5);                                  // MTUCap
  put(data, {344, 4}, 1);                                  // OperationalVLs: VL0 alone
  put(data, {449, 2}, second_speed_code(active.speed));    // LinkSpeedExtActive2
  put(data, {451, 2}, second_speed_code(best.speed));      // LinkSpeedExtSupported2
  put(data, {453, 3}, second_speed_code(best.speed));      // LinkSpeedExtEnabled2
  put(data, {496, 4}, extended_speed_code(active.speed));  // LinkSpeedExtActive
  put(data, {500, 4}, extended_speeds);                    // LinkSpeedExtSupported
  put(data, {507, 5}, extended_speeds);                    // LinkSpeedExtEnabled
}

Link link_at(const Fabric& fabric, std::optional<PortIndex> port) {
  return port ? fabric.link(*port) : Link{.state = PortState::kDown};
}

/// Port 0 is a switch's own port, and elsewhere the one that the request came in by.
std::optional<PortNumber> selected_port(const Node& node, Arrival at, std::uint64_t modifier) {
  const std::uint64_t number = modifier & 0x7fff'ffff;  // The top bit is a flag.
  if (number > node.port_count) return std::nullopt;
  return number == 0 && node.kind != NodeKind::kSwitch ? at.port : static_cast<PortNumber>(number);
}

Status write_port_info(const Fabric& fabric, Arrival at, const Mad& request, Bytes data) {
  const Node& node = fabric.node(at.node);
  const auto number = selected_port(node, at, get(request, mad::kModifier));
  if (!number) return Status::kBadValue;
  put(data, {224, 8}, at.port);  // LocalPortNum
  // A switch's outer ports have no address, no key and no capability mask.
  if (*number == 0 || node.kind != NodeKind::kSwitch) {
    write_address(fabric, {at.node, *number}, data);
    write_key(fabric, {at.node, *number}, request, data);
  }
  const auto port = fabric.topology().index_of(at.node, *number);
  const LinkRate best = best_rate(fabric, at.node, port);
  write_link(fabric.chip(at.node), best, *number == 0 ? Link{best} : link_at(fabric, port), data);
  return Status::kOk;
}

Status write_mellanox_port_info(const Fabric& fabric, Arrival at, std::uint64_t modifier,
                                Bytes data) {
  if (!fabric.chip(at.node).vendor_port_info) return Status::kUnsupported;
  const Node& node = fabric.node(at.node);
  const auto number = selected_port(node, at, modifier);
  if (!number) return Status::kBadValue;
  const auto port = fabric.topology().index_of(at.node, *number);
  const Link link = link_at(fabric, port);
  const bool has_fdr10 = best_rate(fabric, at.node, port).speed >= LinkSpeed::kFdr10;
  put(data, {56, 8}, has_fdr10);  // Supported
  put(data, {88, 8}, has_fdr10);  // Enabled
  put(data, {120, 8}, link.state != PortState::kDown && link.rate.speed == LinkSpeed::kFdr10);
  return Status::kOk;
}

Status write_switch_info(const Fabric& fabric, NodeIndex node, Bytes data) {
  put(data, {0, 16}, kLastUnicastLid + 1);            // LinearFDBCap
  put(data, {48, 16}, fabric.table_size(node) - 1);   // LinearFDBTop
  put(data, {88, 5}, 18);                             // LifeTimeValue
  put(data, {93, 1}, fabric.has_changed_port(node));  // PortStateChange
  put(data, {132, 1}, 1);                             // EnhancedPort0
  return Status::kOk;
}

Status write_table_block(const Fabric& fabric, NodeIndex node, std::uint64_t block, Bytes data) {
  if (block * kDataSize > kLastUnicastLid) return Status::kBadValue;
  for (std::size_t i = 0; i < kDataSize; ++i) {
    data[i] = fabric.exit_for(node, static_cast<Lid>(block * kDataSize + i));
  }
  return Status::kOk;
}

Status write_sm_info(const Fabric& fabric, Arrival at, Elapsed moment, Bytes data) {
  if (!fabric.hosts_manager(at)) return Status::kUnsupported;
  put(data, {0, 64}, fabric.addressed_port(at)->guid.value);
  put(data, {128, 32},
      static_cast<std::uint64_t>(moment / std::chrono::milliseconds{100}));  // ActCount
  put(data, {164, 4}, 3);                                                    // SMState: Master
  return Status::kOk;
}

Status write_attribute(const Fabric& fabric, Arrival at, Elapsed moment, const Mad& request,
                       Bytes data) {
  const Node& node = fabric.node(at.node);
  const std::uint64_t modifier = get(request, mad::kModifier);
  const bool has_table = fabric.table_size(at.node) != 0;
  switch (get(request, mad::kAttribute)) {
    case kNodeDescription:
      write_node_description(node, data);
      return Status::kOk;
    case kNodeInfo:
      write_node_info(fabric, at, data);
      return Status::kOk;
    case kPortInfo:
      return write_port_info(fabric, at, request, data);
    case kMellanoxPortInfo:
      return write_mellanox_port_info(fabric, at, modifier, data);
    case kSwitchInfo:
      return has_table ? write_switch_info(fabric, at.node, data) : Status::kUnsupported;
    case kLinearForwardingTable:
      return has_table ? write_table_block(fabric, at.node, modifier, data) : Status::kUnsupported;
    case kSmInfo:
      return write_sm_info(fabric, at, moment, data);
    default:
      return Status::kUnsupported;
  }
}

}  // namespace

std::uint32_t capability_mask(const Fabric& fabric, Arrival at) {
  const Chip& chip = fabric.chip(at.node);
  std::uint32_t mask = 0x0848;  // Traps, SL mapping and the system image GUID.
  if (fabric.hosts_manager(at)) mask |= 0x0002;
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

void answer_subnet_management(const Fabric& fabric, Arrival at, Elapsed moment, Mad& packet) {
  if (get(packet, mad::kMethod) != mad::kGet) {
    return mad::mark_answered(packet, Status::kUnsupported);
  }
  const Bytes data = Bytes{packet}.subspan(mad::kData, kDataSize);
  std::ranges::fill(data, 0);
  mad::mark_answered(packet, write_attribute(fabric, at, moment, packet, data));
}

}  // namespace weft::sim
