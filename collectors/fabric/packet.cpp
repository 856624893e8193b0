#include "collectors/fabric/packet.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "collectors/fabric/ib_headers.h"

namespace weft::fabric {
namespace {

constexpr Lid kPermissiveLid = 0xffff;

ib_mad_t header_of(const Mad& mad) {
  ib_mad_t header;
  std::memcpy(&header, mad.data(), sizeof header);
  return header;
}

}  // namespace

std::optional<DirectedRoute> DirectedRoute::extended(PortNumber exit) const {
  if (hops_ == exits_.size()) return std::nullopt;
  DirectedRoute longer = *this;
  longer.exits_[longer.hops_++] = exit;
  return longer.to({});
}

DirectedRoute DirectedRoute::to(Guid port_guid) const {
  DirectedRoute route = *this;
  route.destination_ = port_guid;
  return route;
}

Request subnet_get(const DirectedRoute& route, SubnetAttribute attribute, std::uint32_t modifier) {
  return {.mad_class = MadClass::kSubnetDirected,
          .attribute = std::uint16_t(attribute),
          .modifier = modifier,
          .lid = kPermissiveLid,
          .route = route};
}

Request subnet_get(Lid lid, Guid port_guid, SubnetAttribute attribute) {
  return {.mad_class = MadClass::kSubnetByLid,
          .attribute = std::uint16_t(attribute),
          .lid = lid,
          .route = DirectedRoute{}.to(port_guid)};
}

Request counter_get(Lid lid, CounterAttribute attribute, PortNumber port) {
  return {.mad_class = MadClass::kPerformance,
          .attribute = std::uint16_t(attribute),
          .port_select = port,
          .lid = lid};
}

Request counter_clear(Lid lid, PortNumber port, std::uint32_t select) {
  Request request = counter_get(lid, CounterAttribute::kPortCounters, port);
  request.clear_select = select;
  return request;
}

Address address_of(const Request& request) {
  if (request.mad_class != MadClass::kPerformance) return {.lid = request.lid};
  return {.lid = request.lid, .queue_pair = 1, .queue_key = IB_DEFAULT_QP1_QKEY};
}

Mad encode(const Request& request, std::uint32_t transaction, std::uint64_t m_key) {
  // Both classes have the same header and keep their attribute at the same offset.
  ib_smp_t packet{};
  packet.base_ver = 1;
  packet.mgmt_class = std::uint8_t(request.mad_class);
  packet.class_ver = 1;
  packet.method = request.clear_select != 0 ? IB_MAD_METHOD_SET : IB_MAD_METHOD_GET;
  packet.trans_id = htobe64(transaction);
  packet.attr_id = htobe16(request.attribute);
  packet.attr_mod = htobe32(request.modifier);
  packet.data[offsetof(ib_port_counters_t, port_select)] = request.port_select;
  if (request.clear_select != 0) {
    mad_set_field(packet.data, 0, IB_PC_COUNTER_SELECT_F, request.clear_select & 0xffffU);
    mad_set_field(packet.data, 0, IB_PC_COUNTER_SELECT2_F, request.clear_select >> 16U);
  }
  if (request.mad_class != MadClass::kPerformance) packet.m_key = htobe64(m_key);
  if (request.mad_class == MadClass::kSubnetDirected) {
    packet.hop_count = static_cast<std::uint8_t>(request.route.exits().size());
    packet.dr_slid = packet.dr_dlid = htobe16(kPermissiveLid);
    std::ranges::copy(request.route.exits(), &packet.initial_path[1]);
  }
  return std::bit_cast<Mad>(packet);
}

std::optional<std::uint32_t> transaction_of(const Arrival& arrival) {
  if (arrival.length < sizeof(ib_mad_t)) return std::nullopt;
  return static_cast<std::uint32_t>(be64toh(header_of(arrival.mad).trans_id));
}

ReplyStatus status_of(const Arrival& arrival, const Request& request) {
  const ib_mad_t header = header_of(arrival.mad);
  if (arrival.length < sizeof(Mad) || header.base_ver != 1 ||
      header.mgmt_class != std::uint8_t(request.mad_class) ||
      header.method != IB_MAD_METHOD_GET_RESP) {
    return ReplyStatus::kMalformed;
  }
  // The top bit of a directed SMP's status is its direction.
  const auto status = header.status & IB_SMP_STATUS_MASK;
  if ((status & IB_MAD_STATUS_REDIRECT) != 0 && request.mad_class == MadClass::kPerformance) {
    return ReplyStatus::kRedirect;
  }
  if (be16toh(header.attr_id) != request.attribute ||
      be32toh(header.attr_mod) != request.modifier) {
    return ReplyStatus::kMalformed;
  }
  if ((status & IB_MAD_STATUS_BUSY) != 0) return ReplyStatus::kBusy;
  if (status != 0) return ReplyStatus::kRefused;
  // Some agents leave PortSelect empty.
  const PortNumber port = payload_of(arrival.mad)[offsetof(ib_port_counters_t, port_select)];
  const bool other_port = request.port_select != 0 && port != 0 && port != request.port_select;
  return other_port ? ReplyStatus::kMalformed : ReplyStatus::kGood;
}

Payload payload_of(const Mad& mad) { return Payload{mad}.subspan(IB_PC_DATA_OFFS); }

std::optional<Address> redirection_in(const Mad& mad) {
  const Payload info = payload_of(mad);
  const Address target{
      .lid = static_cast<Lid>(field(info, IB_CPI_REDIRECT_LID_F)),
      .queue_pair = field(info, IB_CPI_REDIRECT_QP_F),
      .queue_key = field(info, IB_CPI_REDIRECT_QKEY_F),
      .service_level = static_cast<std::uint8_t>(field(info, IB_CPI_REDIRECT_SL_F))};
  if (!is_unicast(target.lid)) return std::nullopt;
  return target;
}

}  // namespace weft::fabric
