#include <algorithm>

#include "tools/sim/effect.h"

namespace weft::sim {
namespace {

Effect errors(FaultKeys& keys) {
  const auto ports = keys.links();
  const auto counters = keys.has("counter") ? keys.counters() : std::vector{Counter::kSymbolErrors};
  const double rate = keys.number("rate", 1e10);
  return {.hold = [=](Conditions& now, Elapsed) {
    for (const PortIndex port : ports) {
      for (const Counter counter : counters) now.errors[{port, counter}] += rate;
    }
  }};
}

std::vector<CounterSet> sets_of(FaultKeys& keys) {
  if (!keys.has("attribute")) return {CounterSet::kNarrow, CounterSet::kExtended};
  std::vector<CounterSet> sets;
  for (const std::size_t i : keys.choices("attribute", {"narrow", "extended"})) {
    sets.push_back(CounterSet(i));
  }
  return sets;
}

Effect write(const std::vector<PortIndex>& ports, const std::vector<CounterSet>& sets,
             const std::map<Counter, std::uint64_t>& values) {
  return {.begin = [=](Fabric&, CounterBank& bank) {
    for (const PortIndex port : ports) {
      for (const CounterSet set : sets) {
        for (const auto& [counter, value] : values) bank.write(port, set, counter, value);
      }
    }
  }};
}

Effect counter_reset(FaultKeys& keys) {
  const std::vector all(kCounters.begin(), kCounters.end());
  std::map<Counter, std::uint64_t> zeros;
  for (const Counter counter : keys.has("counter") ? keys.counters() : all) zeros[counter] = 0;
  return write(keys.ports(), sets_of(keys), zeros);
}

Effect counter_set(FaultKeys& keys) {
  const bool from_top = keys.has("below_max");
  std::map<Counter, std::uint64_t> values;
  for (const Counter counter : keys.counters()) {
    const std::uint64_t top = (std::uint64_t{1} << narrow_bits(counter)) - 1;
    if (from_top && top == 0) keys.unfit("counter", "one that PortCounters has, or a 'value'");
    values[counter] =
        from_top ? top - keys.whole("below_max", 0, top) : keys.whole("value", 0, UINT64_MAX);
  }
  return write(keys.ports(), sets_of(keys), values);
}

Effect old_counters(FaultKeys& keys) {
  constexpr std::array kFlags{
      &DeviceConditions::lacks_additional_counters, &DeviceConditions::lacks_extended_counters,
      &DeviceConditions::lacks_samples_control, &DeviceConditions::lacks_wait};
  const auto lacks = keys.choices("lacks", {"additional", "extended", "samples", "wait"});
  return on_devices(keys.nodes_or_all(), [=](DeviceConditions& device) {
    for (const std::size_t i : lacks) device.*kFlags[i] = true;
  });
}

}  // namespace

FaultKinds counter_faults() {
  return {{"errors", errors},
          {"counter-reset", counter_reset},
          {"counter-set", counter_set},
          {"old-counters", old_counters}};
}

}  // namespace weft::sim
