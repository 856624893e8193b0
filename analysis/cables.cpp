#include "analysis/cables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/health/describe.h"
#include "analysis/health/policy.h"

namespace weft::analysis {
namespace {

struct Evidence {
  double downs = 0;
  bool flapped = false;
  bool still_down = false;
  double worst_hour = 0;  ///< Of cable errors, among the hours that were over the threshold.
  double held_errors = 0;
  double lost_now = 0;  ///< The fraction of its rate.
  bool was_degraded = false;

  void add(const Event& event) {
    const double value = event.value.value_or(1);
    if (event.kind == EventKind::kLinkDown && event.cause.empty()) {
      downs += value;
      still_down |= !event.ended;
    }
    flapped |= event.kind == EventKind::kLinkFlapping;
    if (event.kind == EventKind::kPortErrors && event.cause == kCauseCable)
      worst_hour = std::max(worst_hour, value);
    if (event.kind == EventKind::kLinkDegraded) {
      was_degraded = true;
      if (!event.ended) lost_now = 1 - value / event.limit.value_or(value);
    }
  }
};

void score(SuspectCable& cable, const Evidence& evidence, bool to_host) {
  const auto add = [&](double points, std::string reason) {
    cable.score += points;
    cable.reasons.push_back(std::move(reason));
  };
  if (evidence.flapped) add(50, "flapping");
  if (evidence.lost_now > 0) {
    add(30 + 20 * evidence.lost_now,
        fmt::format("running at {:.0f}% of its rate", 100 * (1 - evidence.lost_now)));
  } else if (evidence.was_degraded) {
    add(10, "was degraded");
  }
  if (evidence.worst_hour > 0) {
    add(10 + 10 * std::log10(evidence.worst_hour),
        fmt::format("{:.0f} errors within an hour", evidence.worst_hour));
  } else if (evidence.held_errors > 0) {
    add(1 + std::log10(evidence.held_errors),
        fmt::format("{:.0f} errors since its counters were cleared", evidence.held_errors));
  }
  // A host's link that is down and has not come back is most likely a host that is switched off.
  const double downs = evidence.downs - (to_host && evidence.still_down ? 1 : 0);
  if (downs > 0) add(5 * std::log2(1 + downs), "down " + counted(std::size_t(downs), "time"));
  if (evidence.still_down && !to_host) add(20, "still down");
}

}  // namespace

std::vector<SuspectCable> rank_cables(const FabricView& view, std::span<const Event> events) {
  const Topology& topology = view.topology();
  std::map<std::pair<PortId, PortId>, Evidence> links;
  for (const Event& event : events) {
    if (event.port && event.peer) links[std::minmax(*event.port, *event.peer)].add(event);
  }
  for (PortIndex port = 0; port < topology.port_count(); ++port) {
    const auto& sample = (*view.ports)[port].last;
    for (const Counter counter : kCounters) {
      if (!sample || (mask_of(counter) & kCableErrors) == 0 || sample->get(counter) <= 0U) continue;
      links[std::minmax(sample->port, topology.port(port).peer)].held_errors +=
          static_cast<double>(*sample->get(counter));
    }
  }

  const auto end = [&](PortId port) {
    const auto node = topology.index_of(port.guid);
    return CableEnd{port, node ? view.layout->names[*node] : ""};
  };
  const auto is_switch = [&](PortId port) {
    const Node* node = topology.find(port.guid);
    return node != nullptr && node->kind == NodeKind::kSwitch;
  };
  std::vector<SuspectCable> cables;
  for (const auto& [ends, evidence] : links) {
    const auto index = topology.index_of(ends.first);
    SuspectCable cable{end(ends.first), end(ends.second),
                       index && topology.port(*index).peer == ends.second};
    score(cable, evidence, !is_switch(ends.first) || !is_switch(ends.second));
    if (cable.score > 0) cables.push_back(std::move(cable));
  }
  std::ranges::stable_sort(cables, std::greater{}, &SuspectCable::score);
  return cables;
}

}  // namespace weft::analysis
