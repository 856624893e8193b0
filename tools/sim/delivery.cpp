#include "tools/sim/delivery.h"

#include <endian.h>

namespace weft::sim {
namespace {

constexpr Lid kPermissiveLid = 0xffff;
constexpr std::size_t kMostHops = 63;
constexpr std::uint32_t kGeneralServicesKey = 0x8001'0000;

std::optional<Arrival> route_smp(const Fabric& fabric, Arrival from, Lid lid, Mad& packet) {
  if (get(packet, mad::kClass) != mad::kDirectedClass) return fabric.reach(from, lid);
  // A directed route may begin where a LID leads.
  const std::size_t hops = get(packet, mad::kHopCount);
  const auto start = lid == kPermissiveLid || lid == 0 ? from : fabric.reach(from, lid);
  if (!start || hops > kMostHops) return std::nullopt;
  if (hops > 0 && *start != from && fabric.node(start->node).kind != NodeKind::kSwitch) {
    return std::nullopt;
  }
  return fabric.follow(*start, Bytes{packet}.subspan(mad::kInitialPath + 1, hops),
                       Bytes{packet}.subspan(mad::kReturnPath + 1, hops));
}

bool hears_smp(const Fabric& fabric, Arrival at, const Mad& packet) {
  const DeviceConditions& device = fabric.device(at.node);
  if (device.silent.smp) return false;
  // Below protection level 2, anyone may read.
  if (device.key.protection < 2 && get(packet, mad::kMethod) == mad::kGet) return true;
  const std::uint64_t key = fabric.management_key(at);
  return key == 0 || key == get(packet, mad::kManagementKey);
}

bool hears_performance(const Fabric& fabric, NodeIndex node, const ib_mad_addr_t& address) {
  const DeviceConditions& device = fabric.device(node);
  const unsigned partition_index = fabric.conditions().partition == kDefaultPartition ? 0 : 1;
  return !device.silent.performance && address.pkey_index == partition_index &&
         device.service_level.value_or(address.sl) == address.sl;
}

/// For a queue pair other than 1.
std::optional<Delivery> deliver_redirected(const Fabric& fabric, Arrival at,
                                           const ib_mad_addr_t& address) {
  const auto& redirected = fabric.conditions().redirected;
  const auto found = redirected.find({at.node, be32toh(address.qpn)});
  if (found == redirected.end()) return std::nullopt;
  const NodeIndex node = found->second;
  if (be32toh(address.qkey) != fabric.device(node).redirect->queue_key) return std::nullopt;
  if (fabric.conditions().powered_off.contains(node)) return std::nullopt;
  return Delivery{.at = node == at.node ? at : Arrival{node, 1},
                  .is_heard = hears_performance(fabric, node, address)};
}

}  // namespace

std::optional<Delivery> deliver_request(const Fabric& fabric, Arrival from,
                                        const ib_mad_addr_t& address, Mad& packet) {
  if (get(packet, mad::kIsResponse) != 0) return std::nullopt;
  const Lid lid = be16toh(address.lid);
  const std::uint32_t queue_pair = be32toh(address.qpn);
  if (mad::is_smp(packet)) {
    const auto at = queue_pair == 0 ? route_smp(fabric, from, lid, packet) : std::nullopt;
    if (!at) return std::nullopt;
    return Delivery{.at = *at, .is_heard = hears_smp(fabric, *at, packet)};
  }
  const auto at = fabric.reach(from, lid);
  if (!at) return std::nullopt;
  const auto group = get(packet, mad::kClass);
  if (group == mad::kPerformanceClass && queue_pair != 1) {
    return deliver_redirected(fabric, *at, address);
  }
  if (queue_pair != 1 || be32toh(address.qkey) != kGeneralServicesKey) return std::nullopt;
  if (group == mad::kAdministrationClass && !fabric.hosts_manager(*at)) return std::nullopt;
  if (group != mad::kPerformanceClass) return Delivery{.at = *at};
  return Delivery{.at = *at,
                  .is_heard = hears_performance(fabric, at->node, address),
                  .is_sent_elsewhere = fabric.device(at->node).redirect.has_value()};
}

std::vector<std::uint16_t> partition_table(const Fabric& fabric) {
  const std::uint16_t partition = fabric.conditions().partition;
  if (partition == kDefaultPartition) return {partition};
  // A limited member of the default partition can talk to the subnet manager, and to nobody else.
  return {0x7fff, partition};
}

}  // namespace weft::sim
