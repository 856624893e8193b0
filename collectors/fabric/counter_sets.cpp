#include "collectors/fabric/counter_sets.h"

#include <array>

#include "collectors/fabric/ib_headers.h"

namespace weft::fabric {
namespace {

using enum Counter;

struct Place {
  Counter counter;
  MAD_FIELDS extended;
  MAD_FIELDS basic = IB_NO_FIELD;
  unsigned basic_bits = 0;
  unsigned select_bit = 0;
};

/// In the order of Counter.
constexpr std::array<Place, kCounterCount> kPlaces{{
    {kXmitData, IB_PC_EXT_XMT_BYTES_F, IB_PC_XMT_BYTES_F, 32, 12},
    {kRcvData, IB_PC_EXT_RCV_BYTES_F, IB_PC_RCV_BYTES_F, 32, 13},
    {kXmitPackets, IB_PC_EXT_XMT_PKTS_F, IB_PC_XMT_PKTS_F, 32, 14},
    {kRcvPackets, IB_PC_EXT_RCV_PKTS_F, IB_PC_RCV_PKTS_F, 32, 15},
    {kXmitWait, IB_PC_EXT_XMT_WAIT_F, IB_PC_XMT_WAIT_F, 32, 16},
    {kSymbolErrors, IB_PC_EXT_ERR_SYM_F, IB_PC_ERR_SYM_F, 16, 0},
    {kLinkErrorRecoveries, IB_PC_EXT_LINK_RECOVERS_F, IB_PC_LINK_RECOVERS_F, 8, 1},
    {kLinkDowned, IB_PC_EXT_LINK_DOWNED_F, IB_PC_LINK_DOWNED_F, 8, 2},
    {kRcvErrors, IB_PC_EXT_ERR_RCV_F, IB_PC_ERR_RCV_F, 16, 3},
    {kRcvRemotePhysicalErrors, IB_PC_EXT_ERR_PHYSRCV_F, IB_PC_ERR_PHYSRCV_F, 16, 4},
    {kRcvSwitchRelayErrors, IB_PC_EXT_ERR_SWITCH_REL_F, IB_PC_ERR_SWITCH_REL_F, 16, 5},
    {kXmitDiscards, IB_PC_EXT_XMT_DISCARDS_F, IB_PC_XMT_DISCARDS_F, 16, 6},
    {kXmitConstraintErrors, IB_PC_EXT_ERR_XMTCONSTR_F, IB_PC_ERR_XMTCONSTR_F, 8, 7},
    {kRcvConstraintErrors, IB_PC_EXT_ERR_RCVCONSTR_F, IB_PC_ERR_RCVCONSTR_F, 8, 8},
    {kLocalLinkIntegrityErrors, IB_PC_EXT_ERR_LOCALINTEG_F, IB_PC_ERR_LOCALINTEG_F, 4, 9},
    {kExcessiveBufferOverruns, IB_PC_EXT_ERR_EXCESS_OVR_F, IB_PC_ERR_EXCESS_OVR_F, 4, 10},
    {kVl15Dropped, IB_PC_EXT_VL15_DROPPED_F, IB_PC_VL15_DROPPED_F, 16, 11},
    {kQp1Dropped, IB_PC_EXT_QP1_DROP_F, IB_PC_QP1_DROP_F, 16, 17},
    {kUnicastXmitPackets, IB_PC_EXT_XMT_UPKTS_F},
    {kUnicastRcvPackets, IB_PC_EXT_RCV_UPKTS_F},
    {kMulticastXmitPackets, IB_PC_EXT_XMT_MPKTS_F},
    {kMulticastRcvPackets, IB_PC_EXT_RCV_MPKTS_F},
}};

constexpr CounterMask kTraffic =
    mask_of(kXmitData) | mask_of(kRcvData) | mask_of(kXmitPackets) | mask_of(kRcvPackets);
constexpr CounterMask kByCast = mask_of(kUnicastXmitPackets) | mask_of(kUnicastRcvPackets) |
                                mask_of(kMulticastXmitPackets) | mask_of(kMulticastRcvPackets);

}  // namespace

CounterSets mandatory_counters() {
  return {.basic = kAllCounters & ~(kByCast | mask_of(kXmitWait) | mask_of(kQp1Dropped))};
}

CounterSets read_counter_sets(Payload class_port_info) {
  const std::uint16_t mask = htobe16(field(class_port_info, IB_CPI_CAPMASK_F));
  const std::uint32_t mask2 = htobe32(field(class_port_info, IB_CPI_CAPMASK2_F));
  CounterSets sets = mandatory_counters();
  if ((mask & IB_PM_PC_XMIT_WAIT_SUP) != 0) sets.basic |= mask_of(kXmitWait);
  if ((mask & IB_PM_IS_QP1_DROP_SUP) != 0) sets.basic |= mask_of(kQp1Dropped);
  if ((mask & IB_PM_EXT_WIDTH_NOIETF_SUP) != 0) sets.extended |= kTraffic;
  if ((mask & IB_PM_EXT_WIDTH_SUPPORTED) != 0) sets.extended |= kTraffic | kByCast;
  if ((mask2 & IB_PM_IS_ADDL_PORT_CTRS_EXT_SUP) != 0) sets.extended |= kAllCounters & ~kByCast;
  return sets;
}

std::uint64_t basic_maximum(Counter counter) {
  return (std::uint64_t{1} << kPlaces[std::size_t(counter)].basic_bits) - 1;
}

std::uint32_t basic_select(CounterMask counters) {
  std::uint32_t select = 0;
  for (const Place& place : kPlaces) {
    if ((counters & mask_of(place.counter)) != 0) select |= 1U << place.select_bit;
  }
  return select;
}

std::uint8_t read_tick(Payload port_samples_control) {
  return static_cast<std::uint8_t>(field(port_samples_control, IB_PSC_TICK_F));
}

void read_extended_counters(Payload payload, CounterMask wanted, PortSample& sample) {
  for (const Place& place : kPlaces) {
    if ((wanted & mask_of(place.counter)) == 0) continue;
    sample.set(place.counter, field64(payload, place.extended));
  }
}

void read_basic_counters(Payload payload, CounterMask wanted, PortSample& sample) {
  for (const Place& place : kPlaces) {
    if ((wanted & mask_of(place.counter)) == 0) continue;
    sample.set(place.counter, field(payload, place.basic), place.basic_bits);
  }
}

}  // namespace weft::fabric
