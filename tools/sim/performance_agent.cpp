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

/// Where a counter lies in an attribute, and the bit that selects it for a reset.
struct Slot {
  Counter counter;
  Field field;
  Field select;
};

constexpr Field select_bit(unsigned bit) { return {31 - bit, 1}; }

constexpr std::array<Slot, 18> kNarrowSlots{{
    {Counter::kSymbolErrors, {32, 16}, select_bit(0)},
    {Counter::kLinkErrorRecoveries, {48, 8}, select_bit(1)},
    {Counter::kLinkDowned, {56, 8}, select_bit(2)},
    {Counter::kRcvErrors, {64, 16}, select_bit(3)},
    {Counter::kRcvRemotePhysicalErrors, {80, 16}, select_bit(4)},
    {Counter::kRcvSwitchRelayErrors, {96, 16}, select_bit(5)},
    {Counter::kXmitDiscards, {112, 16}, select_bit(6)},
    {Counter::kXmitConstraintErrors, {128, 8}, select_bit(7)},
    {Counter::kRcvConstraintErrors, {136, 8}, select_bit(8)},
    {Counter::kLocalLinkIntegrityErrors, {152, 4}, select_bit(9)},
    {Counter::kExcessiveBufferOverruns, {156, 4}, select_bit(10)},
    {Counter::kVl15Dropped, {176, 16}, select_bit(11)},
    {Counter::kXmitData, {192, 32}, select_bit(12)},
    {Counter::kRcvData, {224, 32}, select_bit(13)},
    {Counter::kXmitPackets, {256, 32}, select_bit(14)},
    {Counter::kRcvPackets, {288, 32}, select_bit(15)},
    {Counter::kXmitWait, {320, 32}, {151, 1}},  // Bits 0 and 1 of CounterSelect2.
    {Counter::kQp1Dropped, {160, 16}, {150, 1}},
}};

constexpr unsigned kBasicExtendedSlots = 8;

/// The additional counters follow the basic ones, and are selected by CounterSelect2.
constexpr auto kExtendedSlots = [] {
  using enum Counter;
  constexpr std::array kOrder{kXmitData,
                              kRcvData,
                              kXmitPackets,
                              kRcvPackets,
                              kUnicastXmitPackets,
                              kUnicastRcvPackets,
                              kMulticastXmitPackets,
                              kMulticastRcvPackets,
                              kSymbolErrors,
                              kLinkErrorRecoveries,
                              kLinkDowned,
                              kRcvErrors,
                              kRcvRemotePhysicalErrors,
                              kRcvSwitchRelayErrors,
                              kXmitDiscards,
                              kXmitConstraintErrors,
                              kRcvConstraintErrors,
                              kLocalLinkIntegrityErrors,
                              kExcessiveBufferOverruns,
                              kVl15Dropped,
                              kXmitWait,
                              kQp1Dropped};
  std::array<Slot, kOrder.size()> slots{};
  for (unsigned i = 0; i < slots.size(); ++i) {
    const Field select =
        i < kBasicExtendedSlots ? select_bit(i) : Field{63 - (i - kBasicExtendedSlots), 1};
    slots[i] = {kOrder[i], {64 + 64 * i, 64}, select};
  }
  return slots;
}();

bool has_additional_counters(const Fabric& fabric, NodeIndex node) {
  const DeviceConditions& device = fabric.device(node);
  return fabric.chip(node).additional_counters && !device.lacks_additional_counters &&
         !device.lacks_extended_counters;
}

std::span<const Slot> slots_of(const Fabric& fabric, NodeIndex node, CounterSet set) {
  if (set == CounterSet::kNarrow) return kNarrowSlots;
  if (has_additional_counters(fabric, node)) return kExtendedSlots;
  return std::span{kExtendedSlots}.first(kBasicExtendedSlots);
}

void write_class_port_info(const Fabric& fabric, NodeIndex node, Bytes data) {
  unsigned mask = 0;
  if (fabric.node(node).kind == NodeKind::kSwitch) mask |= 0x0100;  // AllPortSelect
  if (!fabric.device(node).lacks_extended_counters) mask |= 0x0200;
  if (!fabric.device(node).lacks_wait) mask |= 0x1000;
  if (has_additional_counters(fabric, node)) mask |= 0x8000;  // QP1Dropped
  put(data, {0, 16}, 0x0101);                                 // BaseVersion and ClassVersion
  put(data, {16, 16}, mask);
  put(data, {32, 27}, has_additional_counters(fabric, node) ? 2 : 0);  // CapabilityMask2
  put(data, {59, 5}, 18);                                              // RespTimeValue
}

/// Resets the selected counters first, if `reset`.
void write_counters(const Fabric& fabric, CounterBank& counters, Arrival selected, CounterSet set,
                    bool reset, Bytes data) {
  const Topology& topology = fabric.topology();
  const auto slots = slots_of(fabric, selected.node, set);
  CounterBank::Counts sums{};
  const auto add = [&](PortIndex port) {
    for (const Slot& slot : slots) {
      if (reset && get(data, slot.select) != 0) counters.write(port, set, slot.counter, 0);
    }
    const auto counts = counters.read(port, set);
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += std::min(counts[i], ~sums[i]);
  };
  if (selected.port == kAllPorts) {
    const auto count = static_cast<PortIndex>(fabric.node(selected.node).ports.size());
    for (PortIndex i = 0; i < count; ++i) add(topology.first_port(selected.node) + i);
  } else if (const auto port = topology.index_of(selected.node, selected.port)) {
    add(*port);
  }
  if (fabric.device(selected.node).lacks_wait) sums[std::size_t(Counter::kXmitWait)] = 0;

  std::ranges::fill(data.subspan(kCounterSelect.end_byte()), 0);
  for (const Slot& slot : slots) {
    const std::uint64_t sum = sums[static_cast<std::size_t>(slot.counter)];
    if (sum != 0) put(data, slot.field, std::min(sum, slot.field.maximum()));
  }
}

Status write_attribute(const Fabric& fabric, CounterBank& counters, Arrival at, Mad& packet) {
  const Node& node = fabric.node(at.node);
  const DeviceConditions& device = fabric.device(at.node);
  const Bytes data = Bytes{packet}.subspan(mad::kData);
  const auto method = get(packet, mad::kMethod);
  const auto attribute = get(packet, mad::kAttribute);
  const bool is_switch = node.kind == NodeKind::kSwitch;
  const auto named = static_cast<PortNumber>(get(data, kPortSelect));
  const PortNumber port = named == 0 && !is_switch ? at.port : named;
  const bool port_exists = port <= node.port_count;

  const bool extended = attribute == kPortCountersExtended && !device.lacks_extended_counters;
  if (attribute == kPortCounters || extended) {
    if (method != mad::kGet && method != mad::kSet) return Status::kUnsupported;
    const bool whole_switch = is_switch && port == kAllPorts;
    if (!port_exists && !whole_switch) return Status::kBadValue;
    write_counters(fabric, counters, {at.node, port},
                   extended ? CounterSet::kExtended : CounterSet::kNarrow, method == mad::kSet,
                   data);
    return Status::kOk;
  }
  if (method != mad::kGet) return Status::kUnsupported;
  std::ranges::fill(data, 0);
  if (attribute == mad::kClassPortInfo) {
    write_class_port_info(fabric, at.node, data);
    return Status::kOk;
  }
  if (attribute != kPortSamplesControl || device.lacks_samples_control) return Status::kUnsupported;
  if (!port_exists) return Status::kBadValue;
  put(data, kPortSelect, port);
  put(data, {16, 8}, fabric.chip(at.node).tick);
  put(data, {29, 3}, 4);  // CounterWidth: 32 bits
  return Status::kOk;
}

}  // namespace

void answer_performance(const Fabric& fabric, CounterBank& counters, Arrival at, Mad& packet) {
  mad::mark_answered(packet, write_attribute(fabric, counters, at, packet));
}

void answer_with_redirect(const Fabric& fabric, Arrival at, Mad& packet) {
  const DeviceConditions& device = fabric.device(at.node);
  const Redirect& redirect = *device.redirect;
  const Bytes data = Bytes{packet}.subspan(mad::kData);
  std::ranges::fill(data, 0);
  write_class_port_info(fabric, at.node, data);
  put(data, {200, 4}, device.service_level.value_or(0));
  put(data, {224, 16},
      redirect.via == at.node ? fabric.lid_of(at) : fabric.node(redirect.via).ports.front().lid);
  put(data, {240, 16}, fabric.conditions().partition);
  put(data, {264, 24}, redirect.queue_pair);
  put(data, {288, 32}, redirect.queue_key);
  put(packet, mad::kAttribute, mad::kClassPortInfo);
  mad::mark_answered(packet, Status::kRedirect);
}

}  // namespace weft::sim
