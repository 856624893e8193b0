#include "collectors/fabric/attributes.h"

#include <algorithm>
#include <array>
#include <bit>

#include "collectors/fabric/ib_headers.h"

namespace weft::fabric {
namespace {

// These are newer than the headers of some supported systems.
constexpr std::uint32_t kHasExtendedSpeeds2 = 0x0800;
std::uint32_t extended_speed2(Payload port_info) { return (port_info[56] >> 5U) & 3U; }
bool offers_extended_speed2(Payload port_info) {
  return ((port_info[56] >> 3U) & port_info[56] & 3U) != 0;  // Supported, and enabled.
}

// What each bit of PortInfo's masks stands for, from the lowest.
constexpr std::array<std::uint8_t, 5> kLanes{1, 4, 8, 12, 2};
constexpr std::array kSpeeds{LinkSpeed::kSdr, LinkSpeed::kDdr, LinkSpeed::kQdr};
constexpr std::array kExtendedSpeeds{LinkSpeed::kFdr, LinkSpeed::kEdr, LinkSpeed::kHdr,
                                     LinkSpeed::kNdr};

/// Zero or kUnknown unless exactly one known bit is set.
template <typename T, std::size_t N>
T meaning_of(std::uint32_t code, const std::array<T, N>& meanings) {
  const auto bit = static_cast<std::size_t>(std::countr_zero(code));
  return std::has_single_bit(code) && bit < N ? meanings[bit] : T{};
}

template <typename T, std::size_t N>
std::uint16_t set_of(std::uint32_t mask, const std::array<T, N>& meanings) {
  std::uint16_t set = 0;
  for (std::size_t bit = 0; bit < N; ++bit) set |= ((mask >> bit) & 1U) << unsigned(meanings[bit]);
  return set;
}

LinkSpeed speed_of(Payload port_info, SpeedFields fields) {
  if (fields.extended2 && extended_speed2(port_info) != 0) return LinkSpeed::kXdr;
  const std::uint32_t extended =
      fields.extended ? field(port_info, IB_PORT_LINK_SPEED_EXT_ACTIVE_F) : 0;
  if (extended != 0) return meaning_of(extended, kExtendedSpeeds);
  return meaning_of(field(port_info, IB_PORT_LINK_SPEED_ACTIVE_F), kSpeeds);
}

LinkOffer offer_of(Payload port_info, SpeedFields fields) {
  const auto both = [&](MAD_FIELDS supported, MAD_FIELDS enabled) {
    return field(port_info, supported) & field(port_info, enabled);
  };
  LinkOffer offer{
      .lanes = set_of(both(IB_PORT_LINK_WIDTH_SUPPORTED_F, IB_PORT_LINK_WIDTH_ENABLED_F), kLanes),
      .speeds =
          set_of(both(IB_PORT_LINK_SPEED_SUPPORTED_F, IB_PORT_LINK_SPEED_ENABLED_F), kSpeeds)};
  // This value switches the extended speeds off, and is no mask.
  const bool disabled = field(port_info, IB_PORT_LINK_SPEED_EXT_ENABLED_F) == 30;
  if (fields.extended && !disabled) {
    offer.speeds |=
        set_of(both(IB_PORT_LINK_SPEED_EXT_SUPPORTED_F, IB_PORT_LINK_SPEED_EXT_ENABLED_F),
               kExtendedSpeeds);
  }
  if (fields.extended2 && offers_extended_speed2(port_info)) offer.add(LinkSpeed::kXdr);
  return offer;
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
          .rate = {.lanes = meaning_of(field(payload, IB_PORT_LINK_WIDTH_ACTIVE_F), kLanes),
                   .speed = speed_of(payload, fields)},
          .offer = offer_of(payload, fields),
          .manager_lid = static_cast<Lid>(field(payload, IB_PORT_SMLID_F))};
}

LinkRate best_shared_rate(LinkOffer one, LinkOffer other, LinkRate active) {
  const unsigned lanes = one.lanes & other.lanes;
  const unsigned speeds = one.speeds & other.speeds;
  if (((lanes >> active.lanes) & (speeds >> unsigned(active.speed)) & 1U) == 0) return {};
  return {.lanes = static_cast<std::uint8_t>(std::bit_width(lanes) - 1),
          .speed = static_cast<LinkSpeed>(std::bit_width(speeds) - 1)};
}

bool may_run_fdr10(const Node& node) {
  constexpr std::uint32_t kMellanox = 0x0002c9;
  constexpr std::uint32_t kBull = 0x00119f;
  // InfiniHost, InfiniScale and the first two ConnectX generations are older than the attribute.
  const bool too_old = (node.device_id >= 0x5000 && node.device_id < 0x7000) ||
                       (node.device_id >= 0xa800 && node.device_id < 0xc000);
  return (node.vendor_id == kMellanox || node.vendor_id == kBull) && !too_old;
}

void add_fdr10(Payload mellanox_port_info, PortInfo& info) {
  const auto has = [&](MAD_FIELDS name) { return (field(mellanox_port_info, name) & FDR10) != 0; };
  if (has(IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F)) info.rate.speed = LinkSpeed::kFdr10;
  if (has(IB_MLNX_EXT_PORT_LINK_SPEED_SUPPORTED_F) && has(IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F)) {
    info.offer.add(LinkSpeed::kFdr10);
  }
}

std::optional<Guid> read_master(Payload sm_info) {
  if (field(sm_info, IB_SMINFO_STATE_F) != IB_SMINFO_STATE_MASTER) return std::nullopt;
  return Guid{field64(sm_info, IB_SMINFO_GUID_F)};
}

Lid read_top_lid(Payload switch_info) {
  return std::min<Lid>(field(switch_info, IB_SW_LINEAR_FDB_TOP_F), IB_LID_UCAST_END_HO);
}

}  // namespace weft::fabric
