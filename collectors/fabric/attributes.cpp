#include "collectors/fabric/attributes.h"

#include <algorithm>

#include "collectors/fabric/ib_headers.h"

namespace weft::fabric {
namespace {

// These are newer than the headers of some supported systems.
constexpr std::uint32_t kExtendedSpeedNdr = 8;
constexpr std::uint32_t kHasExtendedSpeeds2 = 0x0800;
std::uint32_t extended_speed2(Payload port_info) { return (port_info[56] >> 5U) & 3U; }

std::uint8_t lanes_of(Payload port_info) {
  switch (field(port_info, IB_PORT_LINK_WIDTH_ACTIVE_F)) {
    case IB_LINK_WIDTH_ACTIVE_1X:
      return 1;
    case IB_LINK_WIDTH_ACTIVE_2X:
      return 2;
    case IB_LINK_WIDTH_ACTIVE_4X:
      return 4;
    case IB_LINK_WIDTH_ACTIVE_8X:
      return 8;
    case IB_LINK_WIDTH_ACTIVE_12X:
      return 12;
    default:
      return 0;
  }
}

LinkSpeed speed_of(Payload port_info, SpeedFields fields) {
  if (fields.extended2 && extended_speed2(port_info) != 0) return LinkSpeed::kXdr;
  switch (fields.extended ? field(port_info, IB_PORT_LINK_SPEED_EXT_ACTIVE_F) : 0) {
    case IB_LINK_SPEED_EXT_ACTIVE_NONE:
      break;
    case IB_LINK_SPEED_EXT_ACTIVE_14:
      return LinkSpeed::kFdr;
    case IB_LINK_SPEED_EXT_ACTIVE_25:
      return LinkSpeed::kEdr;
    case IB_LINK_SPEED_EXT_ACTIVE_50:
      return LinkSpeed::kHdr;
    case kExtendedSpeedNdr:
      return LinkSpeed::kNdr;
    default:
      return LinkSpeed::kUnknown;
  }
  switch (field(port_info, IB_PORT_LINK_SPEED_ACTIVE_F)) {
    case IB_LINK_SPEED_ACTIVE_2_5:
      return LinkSpeed::kSdr;
    case IB_LINK_SPEED_ACTIVE_5:
      return LinkSpeed::kDdr;
    case IB_LINK_SPEED_ACTIVE_10:
      return LinkSpeed::kQdr;
    default:
      return LinkSpeed::kUnknown;
  }
}

std::optional<NodeKind> kind_of(Payload node_info) {
  switch (field(node_info, IB_NODE_TYPE_F)) {
    case IB_NODE_TYPE_CA:
      return NodeKind::kAdapter;
    case IB_NODE_TYPE_SWITCH:
      return NodeKind::kSwitch;
    case IB_NODE_TYPE_ROUTER:
      return NodeKind::kRouter;
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<NodeInfo> read_node_info(Payload payload) {
  const auto kind = kind_of(payload);
  if (!kind) return std::nullopt;
  NodeInfo info{.node = {.guid = {field64(payload, IB_NODE_GUID_F)},
                         .system_guid = {field64(payload, IB_NODE_SYSTEM_GUID_F)},
                         .kind = *kind,
                         .vendor_id = field(payload, IB_NODE_VENDORID_F),
                         .device_id = static_cast<std::uint16_t>(field(payload, IB_NODE_DEVID_F)),
                         .port_count = static_cast<PortNumber>(field(payload, IB_NODE_NPORTS_F))},
                .port_guid = {field64(payload, IB_NODE_PORT_GUID_F)},
                .arrival_port = static_cast<PortNumber>(field(payload, IB_NODE_LOCAL_PORT_F))};
  if (info.arrival_port > info.node.port_count) return std::nullopt;
  return info;
}

std::string read_node_description(Payload payload) {
  const Payload text = payload.first(IB_NODE_DESCRIPTION_SIZE);
  return {text.begin(), std::ranges::find(text, 0)};
}

SpeedFields read_speed_fields(Payload port_info) {
  const std::uint32_t mask = htobe32(field(port_info, IB_PORT_CAPMASK_F));
  const bool extended = (mask & IB_PORT_CAP_HAS_EXT_SPEEDS) != 0;
  const bool has_mask2 = (mask & IB_PORT_CAP_HAS_CAP_MASK2) != 0;
  const std::uint32_t mask2 = has_mask2 ? field(port_info, IB_PORT_CAPMASK2_F) : 0;
  return {.extended = extended, .extended2 = extended && (mask2 & kHasExtendedSpeeds2) != 0};
}

PortInfo read_port_info(Payload payload, SpeedFields fields) {
  return {.lid = static_cast<Lid>(field(payload, IB_PORT_LID_F)),
          .lmc = static_cast<std::uint8_t>(field(payload, IB_PORT_LMC_F)),
          .link_up = field(payload, IB_PORT_PHYS_STATE_F) == IB_PORT_PHYS_STATE_LINKUP,
          .rate = {.lanes = lanes_of(payload), .speed = speed_of(payload, fields)}};
}

bool may_run_fdr10(const Node& node) {
  constexpr std::uint32_t kMellanox = 0x0002c9;
  constexpr std::uint32_t kBull = 0x00119f;
  // InfiniHost, InfiniScale and the first two ConnectX generations are older than the attribute.
  const bool too_old = (node.device_id >= 0x5000 && node.device_id < 0x7000) ||
                       (node.device_id >= 0xa800 && node.device_id < 0xc000);
  return (node.vendor_id == kMellanox || node.vendor_id == kBull) && !too_old;
}

bool read_is_fdr10(Payload mellanox_port_info) {
  return (field(mellanox_port_info, IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F) & FDR10) != 0;
}

Lid read_top_lid(Payload switch_info) {
  return std::min<Lid>(field(switch_info, IB_SW_LINEAR_FDB_TOP_F), IB_LID_UCAST_END_HO);
}

}  // namespace weft::fabric
