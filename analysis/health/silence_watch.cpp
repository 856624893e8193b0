#include "analysis/health/silence_watch.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/health/describe.h"
#include "analysis/health/readings.h"

namespace weft::analysis {
namespace {

using namespace std::chrono_literals;

constexpr unsigned kMissedSweeps = 3;
constexpr auto kPatience = 5s;
/// On a fabric that never stops changing, silence must still be reported.
constexpr auto kLongestPatience = 1min;

bool is_swept(const Node& node) {
  return !node.ports.empty() && (node.kind == NodeKind::kSwitch || node.kind == NodeKind::kAdapter);
}

bool answered(const FabricView& view, NodeIndex node) {
  for (PortIndex i = 0; i < view.topology().nodes()[node].ports.size(); ++i) {
    if (fresh_sample(view, view.topology().first_port(node) + i) != nullptr) return true;
  }
  return false;
}

Event about_device(const FabricView& view, NodeIndex node) {
  const bool is_switch = view.topology().nodes()[node].kind == NodeKind::kSwitch;
  return about_node(
      *view.layout, node,
      {.kind = EventKind::kDeviceUnresponsive,
       .at = view.last_sweep->started,
       .severity = is_switch ? Severity::kCritical : Severity::kWarning,
       .message = fmt::format("{} does not answer although its {} up; check the {}",
                              view.layout->names[node], is_switch ? "links are" : "link is",
                              is_switch ? "switch" : "host")});
}

}  // namespace

void SilenceWatch::on_sweep(const FabricView& view, Time disturbed) {
  const Topology& topology = view.topology();
  const Time at = view.last_sweep->started;
  std::map<Guid, Silence> silent;
  std::size_t devices = 0;
  for (NodeIndex node = 0; node < topology.nodes().size(); ++node) {
    if (!is_swept(topology.nodes()[node])) continue;
    ++devices;
    if (answered(view, node)) continue;
    const Guid guid = topology.nodes()[node].guid;
    const Silence earlier = silent_.contains(guid) ? silent_[guid] : Silence{at};
    silent[guid] = {earlier.since, earlier.sweeps + 1};
  }
  silent_ = std::move(silent);

  std::vector<Event> events;
  const bool most_were_silent = book_.find(EventKind::kDeviceUnresponsive, {}) != nullptr;
  for (const auto& [guid, silence] : silent_) {
    const Time due =
        std::min(std::max(silence.since, disturbed) + kPatience, silence.since + kLongestPatience);
    const bool known =
        most_were_silent || book_.find(EventKind::kDeviceUnresponsive, {guid, 0}) != nullptr;
    const auto leads_to_silent_switch = [&](const Port& port) {
      return silent_.contains(port.peer.guid) &&
             topology.find(port.peer.guid)->kind == NodeKind::kSwitch;
    };
    const Node& device = *topology.find(guid);
    const bool cut_off = device.kind == NodeKind::kAdapter &&
                         std::ranges::all_of(device.ports, leads_to_silent_switch);
    if (!cut_off && (known || (silence.sweeps >= kMissedSweeps && at >= due))) {
      events.push_back(about_device(view, *topology.index_of(guid)));
    }
  }
  if (events.size() > 1 && silent_.size() > devices / 2) {
    events = {{.kind = EventKind::kDeviceUnresponsive,
               .at = at,
               .severity = Severity::kCritical,
               .message = fmt::format("{} of {} devices do not answer; check the collector's own "
                                      "link, its keys, and the subnet manager",
                                      silent_.size(), devices),
               .value = static_cast<double>(silent_.size())}};
  }
  book_.reconcile(EventKind::kDeviceUnresponsive, events, at);
}

}  // namespace weft::analysis
