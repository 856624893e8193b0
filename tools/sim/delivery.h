#pragma once

#include <optional>

#include "tools/sim/fabric.h"
#include "tools/sim/protocol.h"

namespace weft::sim {

/// Where a request ends up.
struct Delivery {
  Arrival at;
  bool is_heard = true;            ///< If not, it reaches the device, which drops it.
  bool is_sent_elsewhere = false;  ///< The device answers with a redirect.
};

/// Takes a request from a local port to its device, and fills in a directed SMP's return path.
std::optional<Delivery> deliver_request(const Fabric& fabric, Arrival from,
                                        const ib_mad_addr_t& address, Mad& packet);

/// The partition keys of the local ports.
std::vector<std::uint16_t> partition_table(const Fabric& fabric);

}  // namespace weft::sim
