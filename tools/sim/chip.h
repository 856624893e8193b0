#pragma once

#include <cstdint>

#include "model/topology.h"

namespace weft::sim {

inline constexpr std::uint32_t kMellanox = 0x2c9;
inline constexpr std::uint16_t kQuantum = 0xd2f0;
inline constexpr std::uint16_t kConnectX6 = 0x101b;
inline constexpr Lid kLastUnicastLid = 0xbfff;

/// How the generations of devices differ in what they answer.
struct Chip {
  std::uint8_t tick = 31;            ///< PortXmitWait's unit is this many symbol times, plus one.
  bool waits_per_lane = true;        ///< Otherwise a tick is as many bytes at any width.
  bool additional_counters = false;  ///< Errors and wait in PortCountersExtended.
  bool extended_speeds = false;      ///< FDR and above.
  bool vendor_port_info = false;     ///< Mellanox's ExtendedPortInfo.
  LinkSpeed fastest = LinkSpeed::kSdr;

  /// What a port of this width could have sent during one count of PortXmitWait.
  double bytes_per_tick(unsigned lanes) const {
    return (tick + 1.0) * (waits_per_lane ? lanes : 1);
  }
};

/// By the device id, or by the node's fastest link where the id is not known.
Chip chip_of(const Node& node);

/// A Mellanox device that runs the node's links, for files that name none.
std::uint16_t typical_device_id(const Node& node);

}  // namespace weft::sim
