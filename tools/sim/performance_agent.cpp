#include "tools/sim/performance_agent.h"

#include <algorithm>

namespace weft::sim {
namespace {

using mad::Status;

constexpr std::uint16_t kPortSamplesControl = 0x10;
constexpr std::uint16_t kPortCounters = 0x12;
constexpr std::uint16_t kPortCountersExtended = 0x1d;

constexpr Field kPortSelect{8, 8};
constexpr Field kCounterSelect{16, 16};
constexpr PortNumber kAllPorts = 255;
constexpr double kPacketBytes = 4096;

/// Where a counter lies in an attribute, and the bit that selects it for a reset. The error
/// counters are left out, and so read 0.
struct Slot {
  Counter counter;
  Field field;
  Field select;
};

constexpr Field select_bit(unsigned bit) { return {31 - bit, 1}; }

constexpr std::array<Slot, 5> kNarrowSlots{{
    {Counter::kXmitData, {192, 32}, select_bit(12)},
    {Counter::kRcvData, {224, 32}, select_bit(13)},
    {Counter::kXmitPackets, {256, 32}, select_bit(14)},
    {Counter::kRcvPackets, {288, 32}, select_bit(15)},
    {Counter::kXmitWait, {320, 32}, {151, 1}},  // Bit 0 of CounterSelect2.
}};

/// The last one is among the additional counters.
constexpr std::array<Slot, 7> kExtendedSlots{{
    {Counter::kXmitData, {64, 64}, select_bit(0)},
    {Counter::kRcvData, {128, 64}, select_bit(1)},
    {Counter::kXmitPackets, {192, 64}, select_bit(2)},
    {Counter::kRcvPackets, {256, 64}, select_bit(3)},
    {Counter::kUnicastXmitPackets, {320, 64}, select_bit(4)},
    {Counter::kUnicastRcvPackets, {384, 64}, select_bit(5)},
    {Counter::kXmitWait, {1344, 64}, {63 - 12, 1}},  // Bit 12 of CounterSelect2.
}};

std::span<const Slot> slots_of(const Chip& chip, bool extended) {
  if (!extended) return kNarrowSlots;
  return std::span{kExtendedSlots}.first(kExtendedSlots.size() - !chip.additional_counters);
}

void write_class_port_info(const Node& node, const Chip& chip, Bytes data) {
  constexpr unsigned kAllPortSelect = 0x0100;
  constexpr unsigned kExtendedWidthAndWait = 0x1200;
  put(data, {0, 16}, 0x0101);  // BaseVersion and ClassVersion
  put(data, {16, 16},
      kExtendedWidthAndWait | (node.kind == NodeKind::kSwitch ? kAllPortSelect : 0));
  put(data, {32, 27}, chip.additional_counters ? 2 : 0);  // CapabilityMask2
  put(data, {59, 5}, 18);                                 // RespTimeValue
}

}  // namespace

void PerformanceAgent::answer(Arrival at, Elapsed moment, Mad& packet) {
  traffic_.advance_to(moment);
  mad::mark_answered(packet, write_attribute(at, packet));
}

Status PerformanceAgent::write_attribute(Arrival at, Mad& packet) {
  const Node& node = fabric_.node(at.node);
  const Bytes data = Bytes{packet}.subspan(mad::kData);
  const auto method = get(packet, mad::kMethod);
  const auto attribute = get(packet, mad::kAttribute);
  const bool is_switch = node.kind == NodeKind::kSwitch;
  const auto named = static_cast<PortNumber>(get(data, kPortSelect));
  const PortNumber port = named == 0 && !is_switch ? at.port : named;
  const bool port_exists = port <= node.port_count;

  if (attribute == kPortCounters || attribute == kPortCountersExtended) {
    if (method != mad::kGet && method != mad::kSet) return Status::kUnsupported;
    const bool whole_switch = is_switch && port == kAllPorts;
    if (!port_exists && !whole_switch) return Status::kBadValue;
    write_counters(at.node, port, attribute == kPortCountersExtended, method == mad::kSet, data);
    return Status::kOk;
  }
  if (method != mad::kGet) return Status::kUnsupported;
  std::ranges::fill(data, 0);
  if (attribute == mad::kClassPortInfo) {
    write_class_port_info(node, fabric_.chip(at.node), data);
    return Status::kOk;
  }
  if (attribute != kPortSamplesControl) return Status::kUnsupported;
  if (!port_exists) return Status::kBadValue;
  put(data, kPortSelect, port);
  put(data, {16, 8}, fabric_.chip(at.node).tick);
  put(data, {29, 3}, 4);  // CounterWidth: 32 bits
  return Status::kOk;
}

void PerformanceAgent::write_counters(NodeIndex node, PortNumber selected, bool extended,
                                      bool reset, Bytes data) {
  const Topology& topology = fabric_.topology();
  const auto slots = slots_of(fabric_.chip(node), extended);
  auto& resets = resets_[extended];

  Counts sums{};
  const auto add = [&](PortIndex port) {
    const Counts counts = counts_since_start(port);
    const auto last_reset = reset ? resets.try_emplace(port).first : resets.find(port);
    for (const Slot& slot : slots) {
      const auto i = static_cast<std::size_t>(slot.counter);
      if (reset && get(data, slot.select) != 0) last_reset->second[i] = counts[i];
      const std::uint64_t base = last_reset == resets.end() ? 0 : last_reset->second[i];
      sums[i] += counts[i] - std::min(base, counts[i]);
    }
  };
  if (selected == kAllPorts) {
    const auto count = static_cast<PortIndex>(fabric_.node(node).ports.size());
    for (PortIndex i = 0; i < count; ++i) add(topology.first_port(node) + i);
  } else if (const auto port = topology.index_of(node, selected)) {
    add(*port);
  }

  std::ranges::fill(data.subspan(kCounterSelect.end_byte()), 0);
  for (const Slot& slot : slots) {
    const std::uint64_t sum = sums[static_cast<std::size_t>(slot.counter)];
    put(data, slot.field, std::min(sum, slot.field.maximum()));
  }
}

PerformanceAgent::Counts PerformanceAgent::counts_since_start(PortIndex port) const {
  const Topology& topology = fabric_.topology();
  const double sent = traffic_.bytes_sent(port);
  const double received = traffic_.bytes_sent(topology.peer(port));
  const double tick =
      fabric_.chip(topology.owner(port)).bytes_per_tick(topology.port(port).rate.lanes);
  Counts counts{};
  const auto set = [&](Counter counter, double value) {
    counts[static_cast<std::size_t>(counter)] = static_cast<std::uint64_t>(value);
  };
  set(Counter::kXmitData, sent / 4);
  set(Counter::kRcvData, received / 4);
  set(Counter::kXmitPackets, sent / kPacketBytes);
  set(Counter::kRcvPackets, received / kPacketBytes);
  set(Counter::kUnicastXmitPackets, sent / kPacketBytes);
  set(Counter::kUnicastRcvPackets, received / kPacketBytes);
  set(Counter::kXmitWait, traffic_.bytes_waited(port) / tick);
  return counts;
}

}  // namespace weft::sim
