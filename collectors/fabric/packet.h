#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "collectors/fabric/transport.h"

// The requests that the collector can make, and the headers around them. All are Gets, but for
// counter_clear().

namespace weft::fabric {

/// The ports to leave by, hop after hop. The empty route leads to the local node.
class DirectedRoute {
 public:
  /// Empty if the route is already as long as a packet can hold.
  std::optional<DirectedRoute> extended(PortNumber exit) const;
  /// The same route, known to end at the port with this GUID, whose M_Key it will take.
  DirectedRoute to(Guid port_guid) const;
  Guid destination() const { return destination_; }
  std::span<const PortNumber> exits() const { return {exits_.data(), hops_}; }

 private:
  std::array<PortNumber, 63> exits_{};
  std::uint8_t hops_ = 0;
  Guid destination_;
};

enum class SubnetAttribute : std::uint16_t {
  kNodeDescription = 0x10,
  kNodeInfo = 0x11,
  kSwitchInfo = 0x12,
  kPortInfo = 0x15,
  kLinearForwardingTable = 0x19,
  kSmInfo = 0x20,
  kMellanoxPortInfo = 0xff90,
};

enum class CounterAttribute : std::uint16_t {
  kClassPortInfo = 0x01,
  kPortSamplesControl = 0x10,
  kPortCounters = 0x12,
  kPortCountersExtended = 0x1d,
};

enum class MadClass : std::uint8_t {
  kSubnetByLid = 0x01,
  kPerformance = 0x04,
  kSubnetDirected = 0x81
};

struct Request {
  MadClass mad_class = MadClass::kSubnetDirected;
  std::uint16_t attribute = 0;
  std::uint32_t modifier = 0;
  PortNumber port_select = 0;
  Lid lid = 0;
  std::uint32_t clear_select = 0;  ///< Any bit makes it a Set.
  DirectedRoute route;             ///< An SMP by LID has only the destination.
};

Request subnet_get(const DirectedRoute& route, SubnetAttribute attribute,
                   std::uint32_t modifier = 0);
Request subnet_get(Lid lid, Guid port_guid, SubnetAttribute attribute);
Request counter_get(Lid lid, CounterAttribute attribute, PortNumber port = 0);
/// Sets counters in PortCounters to 0. `select` is CounterSelect, with CounterSelect2 above it.
Request counter_clear(Lid lid, PortNumber port, std::uint32_t select);

Address address_of(const Request& request);
Mad encode(const Request& request, std::uint32_t transaction, std::uint64_t m_key = 0);

/// The half of the transaction id that is ours. Empty if the datagram is too short to have one.
std::optional<std::uint32_t> transaction_of(const Arrival& arrival);

enum class ReplyStatus { kGood, kBusy, kRedirect, kRefused, kMalformed };

/// kMalformed unless `arrival` is a whole response to this very question.
ReplyStatus status_of(const Arrival& arrival, const Request& request);

/// An attribute, as on the wire.
using Payload = std::span<const std::uint8_t>;

Payload payload_of(const Mad& mad);

/// Where a kRedirect reply points. Empty if it names only a GID, which takes a path query.
std::optional<Address> redirection_in(const Mad& mad);

}  // namespace weft::fabric
