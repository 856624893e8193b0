#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "collectors/fabric/packet.h"
#include "model/records.h"

// Readers of the subnet management attributes.

namespace weft::fabric {

struct NodeInfo {
  Node node;  ///< Without description or ports. Every channel adapter is kAdapter so far.
  Guid port_guid;
  PortNumber arrival_port = 0;  ///< The port by which the request came in.
};

/// Empty if the contents cannot be true.
std::optional<NodeInfo> read_node_info(Payload payload);

std::string read_node_description(Payload payload);

/// Which of PortInfo's speed fields mean something. A switch says so on port 0 for all its ports.
struct SpeedFields {
  bool extended = false;
  bool extended2 = false;
};

/// What one end of a link supports and has enabled: a bit for each number of lanes and LinkSpeed.
struct LinkOffer {
  std::uint16_t lanes = 0;
  std::uint16_t speeds = 0;

  void add(LinkSpeed speed) { speeds |= 1U << unsigned(speed); }
};

/// The best rate in both offers. Unknown if they leave out the rate at which the link runs, since
/// they cannot be true then.
LinkRate best_shared_rate(LinkOffer one, LinkOffer other, LinkRate active);

struct PortInfo {
  Lid lid = 0;
  std::uint8_t lmc = 0;
  bool link_up = false;  ///< Physically, whatever the subnet manager has made of it.
  LinkRate rate;         ///< FDR10 reads as QDR.
  LinkOffer offer;       ///< Without FDR10.
  Lid manager_lid = 0;
};

SpeedFields read_speed_fields(Payload port_info);
PortInfo read_port_info(Payload payload, SpeedFields fields);

/// Whether a QDR port of this node is worth asking for kMellanoxPortInfo.
bool may_run_fdr10(const Node& node);
void add_fdr10(Payload mellanox_port_info, PortInfo& info);

/// The GUID of the manager's port. Empty unless it is the master.
std::optional<Guid> read_master(Payload sm_info);

/// The highest LID in the switch's linear forwarding table.
Lid read_top_lid(Payload switch_info);

}  // namespace weft::fabric
