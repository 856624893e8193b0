#include "analysis/health/link_watch.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/health/describe.h"

namespace weft::analysis {
namespace {

using namespace std::chrono_literals;

/// Firmware and drivers each restart the link while a host or a switch boots.
constexpr auto kBootTime = 3min;
constexpr auto kSettling = 10s;
constexpr auto kRetraining = 3s;

/// Long enough for a link that stayed down to have left the topology.
Milliseconds time_to_confirm(const SweepSummary& sweep) {
  return std::max<Milliseconds>(3s, 3 * std::max(sweep.interval, sweep.ended() - sweep.started));
}

}  // namespace

LinkWatch::History& LinkWatch::touch(PortId link, Time at) {
  History& history = links_[link];
  history.touched = at;
  return history;
}

void LinkWatch::on_topology(const FabricView& before, const FabricView& after) {
  const Topology& old = before.topology();
  std::set<PortIndex> accounted_for;
  for (const Outage& outage : find_outages(old, after.topology())) {
    report_outage(*before.layout, outage, after.discovered);
    for (const PortIndex port : outage.ports) accounted_for.insert(link_end(old, port));
  }
  for (const PortIndex link : before.layout->links) {
    if (same_link_in(after.topology(), old, link)) continue;
    const PortIndex end = link_end(old, link);
    if (accounted_for.contains(end)) {
      links_.erase(old.id(end));
    } else {
      report_down(before, end, after.discovered);
    }
  }
  report_arrivals(before, after);
  close_recovered(after);
}

void LinkWatch::report_outage(const FabricLayout& layout, const Outage& outage, Time at) {
  const Topology& topology = *layout.topology;
  const std::string& name = layout.names[outage.switches[0]];
  const auto hosts = hosts_at(layout, outage.ports);
  std::string rest = counted(hosts.size(), "host");
  if (outage.switches.size() > 1)
    rest = counted(outage.switches.size() - 1, "more switch") + " and " + rest;

  Event event{.kind = EventKind::kSwitchDown, .at = at, .severity = Severity::kCritical};
  if (outage.boundary.size() == 1) {
    event.kind = EventKind::kLinkDown;
    event.message = fmt::format(
        "{} is down, and was the only way to {} with {}: the cable or that switch has failed",
        link_name(layout, outage.boundary[0]), name, rest);
    event = about_link(layout, outage.boundary[0], event);
  } else {
    event.message = fmt::format("{} is down, and with it the links of {}", name, rest);
    event.value = static_cast<double>(outage.ports.size());
    event = about_node(layout, outage.switches[0], event);
  }
  event.hosts = hosts;
  // Links that were seen to fall a moment before the rest of the switch are part of this.
  for (const Event& down : book_.open(EventKind::kLinkDown)) {
    const auto is_end = [&](NodeIndex node) {
      const Guid guid = topology.nodes()[node].guid;
      return down.port->guid == guid || down.peer->guid == guid;
    };
    if (down.at + kSettling < at || std::ranges::none_of(outage.switches, is_end)) continue;
    book_.explain(*book_.resolve(down.kind, down.subject, at), kCauseSwitch);
    links_.erase(down.subject);
  }
  book_.raise(event);
}

void LinkWatch::report_down(const FabricView& before, PortIndex end, Time at) {
  const Topology& topology = before.topology();
  History& history = touch(topology.id(end), at);
  const double times = std::max(1.0, std::ranges::max(std::exchange(history.bounces, {})));
  const PortIndex far = topology.peer(end);
  if (topology.node_of(far).kind == NodeKind::kAdapter && (*before.ports)[far].last) {
    history.adapter = (*before.ports)[far].last;
  }
  book_.raise(about_link(*before.layout, end,
                         {.kind = EventKind::kLinkDown,
                          .at = at,
                          .severity = Severity::kWarning,
                          .message = link_name(*before.layout, end) + " went down",
                          .value = times}));
  count_down(*book_.find(EventKind::kLinkDown, topology.id(end)));
}

void LinkWatch::count_down(const Event& down) {
  History& history = links_[down.subject];
  const auto booting = [&](Guid guid) { return switches_up_.contains(guid); };
  if (history.rebooted && down.at < *history.rebooted + kBootTime) {
    // It stays a warning while it is down: the host may not come back.
    if (down.ended) book_.explain(down, kCauseReboot);
  } else if (!booting(down.port->guid) && !booting(down.peer->guid)) {
    history.downs.push_back(down);
    history.judged = false;
  }
}

void LinkWatch::report_arrivals(const FabricView& before, const FabricView& after) {
  const Topology& topology = after.topology();
  const FabricLayout& layout = *after.layout;
  const Time at = after.discovered;
  for (const Outage& returned : find_outages(topology, before.topology())) {
    const std::size_t others = returned.switches.size() - 1;
    const std::string also = others == 0 ? "" : ", with " + counted(others, "more switch");
    book_.note(about_node(layout, returned.switches[0],
                          {.kind = EventKind::kSwitchUp,
                           .at = at,
                           .message = layout.names[returned.switches[0]] + " is up" + also}));
    for (const NodeIndex node : returned.switches) switches_up_[topology.nodes()[node].guid] = at;
  }
  for (const PortIndex link : layout.links) {
    if (same_link_in(before.topology(), topology, link)) continue;
    const PortIndex end = link_end(topology, link);
    const Port& port = topology.port(end);
    touch(topology.id(end), at);
    const bool was_down = book_.find(EventKind::kLinkDown, topology.id(end)) != nullptr ||
                          book_.find(EventKind::kLinkDown, port.peer) != nullptr;
    const bool with_switch =
        switches_up_.contains(topology.id(end).guid) || switches_up_.contains(port.peer.guid);
    if (with_switch && !was_down) continue;
    book_.note(about_link(layout, end,
                          {.kind = EventKind::kLinkUp,
                           .at = at,
                           .message = fmt::format("{} came up at {}", link_name(layout, end),
                                                  to_string(port.rate))}));
  }
}

void LinkWatch::close_recovered(const FabricView& view) {
  for (const Event& down : book_.open(EventKind::kSwitchDown)) {
    if (view.topology().find(down.subject.guid) != nullptr)
      book_.resolve(down.kind, down.subject, view.discovered);
  }
  for (const Event& down : book_.open(EventKind::kLinkDown)) {
    // Either end will do: the cable may have been moved to another port.
    if (!view.topology().index_of(*down.port) && !view.topology().index_of(*down.peer)) continue;
    const Event ended = *book_.resolve(down.kind, down.subject, view.discovered);
    History& history = links_[down.subject];
    if (!history.downs.empty() && history.downs.back().at == ended.at) history.downs.back() = ended;
    if (history.rebooted && ended.at < *history.rebooted + kBootTime)
      book_.explain(ended, kCauseReboot);
  }
}

void LinkWatch::on_sweep(const FabricView& view, std::span<const Step> steps) {
  const Topology& topology = view.topology();
  const Time at = view.last_sweep->started;
  for (const Step& step : steps) {
    const double downs = increase(step.before, step.after, Counter::kLinkDowned).value_or(0);
    if (downs == 0) continue;
    const PortIndex end = link_end(topology, step.port);
    History& history = touch(topology.id(end), at);
    if (history.bounces == decltype(history.bounces){}) history.first_bounce = at;
    history.bounces[step.port == end ? 0 : 1] += downs;
  }
  for (const Step& step : steps) {
    if (topology.node_of(step.port).kind != NodeKind::kAdapter ||
        !was_reset(step.before, step.after))
      continue;
    const auto history = links_.find(topology.id(link_end(topology, step.port)));
    if (history != links_.end() && std::ranges::max(history->second.bounces) > 0)
      history->second.adapter = step.before;
  }

  for (auto& [link, history] : links_) {
    const auto end = topology.index_of(link);
    if (!end) continue;
    report_reboot(view, *end, history);
    report_bounces(view, *end, history);
    judge_flapping(view, *end, history);
  }
  std::erase_if(switches_up_, [&](const auto& entry) { return entry.second + kBootTime < at; });
  std::erase_if(links_, [&](const auto& entry) {
    const auto patience =
        entry.second.adapter ? policy_.forget_after : policy_.quiet_time + kBootTime;
    return entry.second.touched + patience < at;
  });
}

/// An adapter's counters outlast its link going down, but not its host restarting.
void LinkWatch::report_reboot(const FabricView& view, PortIndex end, History& history) {
  const PortIndex far = view.topology().peer(end);
  const PortSample* now = fresh_sample(view, far);
  if (!history.adapter || now == nullptr) return;
  const PortSample then = *std::exchange(history.adapter, std::nullopt);
  // An adapter that had counted nothing has nothing to lose, but it should have counted this down.
  const auto& at_switch = (*view.ports)[end].last;
  const bool forgot_down = at_switch && at_switch->get(Counter::kLinkDowned) > 0U &&
                           now->get(Counter::kLinkDowned) == 0U &&
                           now->get(Counter::kXmitData) == then.get(Counter::kXmitData);
  if (then.port != now->port || !(was_reset(then, *now) || forgot_down)) return;

  const Time at = view.last_sweep->started;
  const bool reported = history.rebooted && at < *history.rebooted + kSettling;
  history.rebooted = at;
  // The latest down is the reboot's however long it took, and so are those just before it.
  const Time began = history.downs.empty() ? at : history.downs.back().at - kBootTime;
  std::erase_if(history.downs, [&](const Event& down) {
    if (down.at >= began) book_.explain(down, kCauseReboot);
    return down.at >= began;
  });
  if (reported) return;
  book_.note(about_link(*view.layout, far,
                        {.kind = EventKind::kHostRebooted,
                         .at = at,
                         .message = view.layout->name_of(far) +
                                    " restarted: its link came back with the counters at zero"}));
}

void LinkWatch::report_bounces(const FabricView& view, PortIndex end, History& history) {
  const double times = std::ranges::max(history.bounces);
  const Time at = history.first_bounce;
  if (times == 0 || view.last_sweep->started < at + time_to_confirm(*view.last_sweep)) return;
  history.bounces = {};
  const std::string name = link_name(*view.layout, end);
  const Event down = about_link(*view.layout, end,
                                {.kind = EventKind::kLinkDown,
                                 .at = at,
                                 .last_seen = at,
                                 .ended = at,
                                 .severity = Severity::kWarning,
                                 .message = fmt::format("{} went down briefly, {}", name,
                                                        counted(std::size_t(times), "time")),
                                 .value = times});
  book_.note(down);
  book_.note(about_link(*view.layout, end,
                        {.kind = EventKind::kLinkUp, .at = at, .message = name + " came back"}));
  count_down(down);
}

void LinkWatch::judge_flapping(const FabricView& view, PortIndex end, History& history) {
  const Time at = view.last_sweep->started;
  if (history.judged) return;
  double times = 0;
  for (const Event& down : history.downs) {
    if (down.at + policy_.quiet_time >= at) times += *down.value;
  }
  // Until the adapter has answered again this may yet be a reboot, but no reboot takes so many.
  if (history.adapter && times < 2 * policy_.flaps) return;
  history.judged = true;
  std::erase_if(history.downs,
                [&](const Event& down) { return down.at + policy_.quiet_time < at; });
  if (times < policy_.flaps) return;
  book_.raise(about_link(
      *view.layout, end,
      {.kind = EventKind::kLinkFlapping,
       .at = at,
       .severity = Severity::kCritical,
       .message = fmt::format("{} is flapping: down {} lately; reseat or replace the cable",
                              link_name(*view.layout, end), counted(std::size_t(times), "time")),
       .value = times,
       .limit = policy_.flaps}));
}

bool LinkWatch::is_unsettled(const Topology& topology, PortIndex port, Time at) const {
  const auto found = links_.find(topology.id(link_end(topology, port)));
  return found != links_.end() && at < found->second.touched + kRetraining;
}

bool LinkWatch::has_rebooted(const Topology& topology, PortIndex port, Time at) const {
  const auto found = links_.find(topology.port(port).peer);
  return found != links_.end() && found->second.rebooted > at - kSettling;
}

}  // namespace weft::analysis
