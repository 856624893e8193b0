#pragma once

#include <functional>
#include <map>
#include <string_view>

#include "tools/sim/counter_bank.h"
#include "tools/sim/fault_keys.h"

namespace weft::sim {

/// What a fault does. Any part may be empty. One with neither `hold` nor `end` is over at once.
struct Effect {
  using Action = std::function<void(Fabric&, CounterBank&)>;

  Action begin;  ///< May throw Failure, before it changes anything.
  /// Adds to the conditions, when the fault is this old.
  std::function<void(Conditions&, Elapsed age)> hold;
  /// The next age at which `hold` does something else.
  std::function<Elapsed(Elapsed age)> next_change;
  Action end;
  std::optional<Elapsed> usual_duration;
  /// The ports or nodes that it takes down, for `link-up` and `switch-up`.
  std::vector<PortIndex> links_down;
  std::vector<NodeIndex> nodes_down;
};

/// Each reads the keys of one kind of fault. Effects refer to the keys' fabric.
using FaultKinds = std::map<std::string_view, std::function<Effect(FaultKeys&)>>;

FaultKinds link_faults();
FaultKinds device_faults();
FaultKinds counter_faults();
FaultKinds routing_faults();
FaultKinds traffic_faults();

/// An effect that holds `change` on each of the nodes.
inline Effect on_devices(std::vector<NodeIndex> nodes,
                         std::function<void(DeviceConditions&)> change) {
  return {.hold = [nodes = std::move(nodes), change = std::move(change)](Conditions& conditions,
                                                                         Elapsed) {
    for (const NodeIndex node : nodes) change(conditions.devices[node]);
  }};
}

}  // namespace weft::sim
