#include "tools/sim/administrator.h"

#include <algorithm>

#include "tools/sim/subnet_agent.h"

namespace weft::sim {
namespace {

using mad::Status;

constexpr std::uint16_t kNodeRecord = 0x11;
constexpr std::uint16_t kPathRecord = 0x35;
constexpr std::size_t kNodeRecordSize = 112;
constexpr std::size_t kPathRecordSize = 64;

constexpr std::size_t kRecords = 56;  ///< The byte at which they start.
constexpr Field kRecordWords{352, 16};
constexpr Field kComponentMask{384, 64};

/// A field that a query may select by, and its bit in the component mask.
struct Component {
  unsigned bit;
  Field field;
};

constexpr Component kNodeLid{0, {0, 16}};
constexpr Component kNodeType{4, {48, 8}};
constexpr Component kNodeGuid{7, {128, 64}};
constexpr Component kNodePortGuid{8, {192, 64}};

constexpr Component kDestinationGuid{2, {128, 64}};
constexpr Component kSourceGuid{3, {256, 64}};
constexpr Component kDestinationLid{4, {320, 16}};
constexpr Component kSourceLid{5, {336, 16}};

class Query {
 public:
  Query(const Fabric& fabric, const Mad& request) : fabric_(fabric), request_(request) {
    const Topology& topology = fabric.topology();
    for (PortIndex port = 0; port < topology.port_count(); ++port) {
      if (fabric.link(port).state != PortState::kActive) continue;
      const Arrival at = fabric.arrival_at(port);
      const bool is_listed = !ends_.empty() && ends_.back().node == at.node &&
                             fabric.node(at.node).kind == NodeKind::kSwitch;
      if (!is_listed) ends_.push_back(at);
    }
  }

  /// Appends the matching records to `reply`.
  void find_nodes(std::vector<std::uint8_t>& reply) const {
    for (const Arrival at : ends_) {
      std::array<std::uint8_t, kNodeRecordSize> record{};
      put(record, kNodeLid.field, fabric_.addressed_port(at)->lid);
      write_node_info(fabric_, at, Bytes{record}.subspan(4));
      write_node_description(fabric_.node(at.node), Bytes{record}.subspan(44));
      const auto agrees = [&](Component part) { return allows(part, get(record, part.field)); };
      if (std::ranges::all_of(std::array{kNodeLid, kNodeType, kNodeGuid, kNodePortGuid}, agrees)) {
        reply.insert(reply.end(), record.begin(), record.end());
      }
    }
  }

  /// Every path against every other would be too many, so one end must be named.
  bool names_an_end() const {
    return std::ranges::any_of(
        std::array{kSourceGuid, kSourceLid, kDestinationGuid, kDestinationLid},
        [&](Component part) { return selects(part); });
  }

  void find_paths(std::vector<std::uint8_t>& reply) const {
    const auto destinations = ports_matching(kDestinationGuid, kDestinationLid);
    for (const Arrival from : ports_matching(kSourceGuid, kSourceLid)) {
      const Port* const source = fabric_.addressed_port(from);
      for (const Arrival to : destinations) {
        const Port* const destination = fabric_.addressed_port(to);
        std::array<std::uint8_t, kPathRecordSize> record{};
        put(record, {64, 64}, kSubnetPrefix);
        put(record, kDestinationGuid.field, destination->guid.value);
        put(record, {192, 64}, kSubnetPrefix);
        put(record, kSourceGuid.field, source->guid.value);
        put(record, kDestinationLid.field, destination->lid);
        put(record, kSourceLid.field, source->lid);
        put(record, {392, 1}, 1);  // Reversible
        put(record, {400, 16}, fabric_.conditions().partition);
        put(record, {428, 4}, fabric_.device(to.node).service_level.value_or(0));
        put(record, {432, 8}, 0x85);  // An MTU of exactly 4096
        reply.insert(reply.end(), record.begin(), record.end());
      }
    }
  }

 private:
  bool selects(Component part) const {
    return (get(request_, kComponentMask) >> part.bit & 1) != 0;
  }

  bool allows(Component part, std::uint64_t value) const {
    return !selects(part) || get(std::span{request_}.subspan(kRecords), part.field) == value;
  }

  std::vector<Arrival> ports_matching(Component guid, Component lid) const {
    std::vector<Arrival> ports;
    for (const Arrival at : ends_) {
      const Port* const port = fabric_.addressed_port(at);
      if (allows(guid, port->guid.value) && allows(lid, port->lid)) ports.push_back(at);
    }
    return ports;
  }

  const Fabric& fabric_;
  const Mad& request_;
  std::vector<Arrival> ends_;  ///< One for each base LID.
};

Status append_records(const Fabric& fabric, const Mad& request, std::vector<std::uint8_t>& reply) {
  const auto method = get(request, mad::kMethod);
  const auto attribute = get(request, mad::kAttribute);
  if (method == mad::kGet && attribute == mad::kClassPortInfo) {
    reply.insert(reply.end(), {1, 2});  // BaseVersion and ClassVersion
    return Status::kOk;
  }
  if (method != mad::kGet && method != mad::kGetTable) return Status::kUnsupported;
  if (attribute != kNodeRecord && attribute != kPathRecord) return Status::kUnsupported;

  const Query query{fabric, request};
  if (attribute == kNodeRecord) {
    query.find_nodes(reply);
  } else if (query.names_an_end()) {
    query.find_paths(reply);
  } else {
    return Status::kInsufficientComponents;
  }
  const std::size_t size = attribute == kNodeRecord ? kNodeRecordSize : kPathRecordSize;
  const std::size_t count = (reply.size() - kRecords) / size;
  put(reply, kRecordWords, size / 8);
  if (method == mad::kGetTable || count == 1) return Status::kOk;
  return count == 0 ? Status::kNoRecords : Status::kTooManyRecords;
}

}  // namespace

std::vector<std::uint8_t> answer_administration(const Fabric& fabric, const Mad& request) {
  std::vector<std::uint8_t> reply(request.begin(), request.begin() + kRecords);
  const Status status = append_records(fabric, request, reply);
  if (status != Status::kOk) reply.resize(kRecords);
  if (get(request, mad::kMethod) == mad::kGetTable) {
    put(reply, {192, 24}, 0x01'01'01);  // RMPP version 1, data, active
  } else {
    reply.resize(request.size());
  }
  mad::mark_answered(reply, status);
  return reply;
}

}  // namespace weft::sim
