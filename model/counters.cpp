#include "model/counters.h"

namespace weft {

std::string_view to_string(Counter counter) {
  static constexpr std::array<std::string_view, kCounterCount> kNames{
      "xmit_bytes",
      "rcv_bytes",
      "xmit_packets",
      "rcv_packets",
      "xmit_wait",
      "symbol_errors",
      "link_error_recoveries",
      "link_downed",
      "rcv_errors",
      "rcv_remote_physical_errors",
      "rcv_switch_relay_errors",
      "xmit_discards",
      "xmit_constraint_errors",
      "rcv_constraint_errors",
      "local_link_integrity_errors",
      "excessive_buffer_overruns",
      "vl15_dropped",
      "qp1_dropped",
      "unicast_xmit_packets",
      "unicast_rcv_packets",
      "multicast_xmit_packets",
      "multicast_rcv_packets",
  };
  return kNames[std::size_t(counter)];
}

}  // namespace weft
