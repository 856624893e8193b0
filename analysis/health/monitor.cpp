#include "analysis/health/monitor.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/health/route_audit.h"
#include "analysis/health/uplink_audit.h"

namespace weft::analysis {
namespace {

/// What the subnet manager is given to reroute before its tables are held against it.
constexpr std::chrono::seconds kRerouting{3};
/// A table that has not been read again by then is left out, so that the rest are still judged.
constexpr std::chrono::minutes kLongestReread{2};

}  // namespace

HealthMonitor::HealthMonitor(const HealthPolicy& policy, const std::vector<Event>& open)
    : policy_(policy) {
  for (const Event& incident : open) book_.resume(incident);
}

void HealthMonitor::observe(const FabricView& view) {
  if (!last_ || last_->discovered != view.discovered) on_topology(view);
  const bool swept = last_ && view.last_sweep && last_->layout->topology == view.layout->topology &&
                     (!last_->last_sweep || last_->last_sweep->started != view.last_sweep->started);
  if (swept) {
    const std::vector<Step> steps = eventful_steps(*last_, view);
    links_.on_sweep(view, steps);
    counters_.on_sweep(view, steps);
    silence_.on_sweep(view, disturbed_);
  }
  last_ = view;
}

void HealthMonitor::on_topology(const FabricView& view) {
  // Two files may be years or clusters apart, and `weft diff` is the tool for comparing them.
  const bool continuous =
      last_ && !last_->imported && !view.imported && !last_->topology().nodes().empty();
  if (continuous && last_->layout->topology != view.layout->topology) {
    links_.on_topology(*last_, view);
    disturbed_ = view.discovered;
  } else {
    links_.close_recovered(view);
  }
  rates_.on_topology(continuous ? &*last_ : nullptr, view);
  if (!view.imported) watch_manager(view);
}

void HealthMonitor::watch_manager(const FabricView& view) {
  const Time at = view.discovered;
  if (view.manager) book_.resolve(EventKind::kSubnetManagerMissing, {}, at);
  if (!view.manager && last_ && last_->manager) {
    book_.raise(
        {.kind = EventKind::kSubnetManagerMissing,
         .at = at,
         .severity = Severity::kCritical,
         .message = "no master subnet manager answers, so no change will be routed; start one"});
  }
  if (!view.manager) return;
  if (last_manager_ && last_manager_->port_guid != view.manager->port_guid) {
    const auto name = [&](const SubnetManager& manager) {
      const auto port = port_of(manager, view.topology());
      return port ? view.layout->name_of(*port) : to_string(manager.port_guid);
    };
    const auto port = port_of(*view.manager, view.topology());
    book_.note({.kind = EventKind::kSubnetManagerChanged,
                .at = at,
                .severity = Severity::kWarning,
                .port = port ? std::optional{view.topology().id(*port)} : std::nullopt,
                .message = fmt::format("the master subnet manager moved from {} to {}",
                                       name(*last_manager_), name(*view.manager))});
    disturbed_ = at;
  }
  last_manager_ = view.manager;
}

void HealthMonitor::expire(Time now) {
  for (const EventKind kind : {EventKind::kLinkFlapping, EventKind::kPortErrors}) {
    book_.expire(kind, policy_.quiet_time, now);
  }
  for (const EventKind kind : {EventKind::kLinkDown, EventKind::kSwitchDown}) {
    book_.expire(kind, policy_.forget_after, now);
  }
}

std::optional<FabricView> HealthMonitor::audit_due() const {
  if (!last_) return std::nullopt;
  const Time settled = last_->imported ? Time{} : disturbed_ + kRerouting;
  const bool waited_long =
      last_->last_sweep && last_->last_sweep->started > settled + kLongestReread;
  Routes current;
  for (const auto& [guid, table] : *last_->routes) {
    if (last_->topology().find(guid) == nullptr) continue;
    if (last_->tables_read->at(guid) >= settled) {
      current.emplace(guid, table);
    } else if (!waited_long && book_.find(EventKind::kDeviceUnresponsive, {guid, 0}) == nullptr) {
      return std::nullopt;
    }
  }
  if (last_->layout->version == audited_layout_ && current == *audited_routes_) return std::nullopt;
  FabricView view = *last_;
  view.routes = std::make_shared<const Routes>(std::move(current));
  return view;
}

std::vector<Event> HealthMonitor::audit(const FabricView& view, Time now) {
  std::vector<Event> findings = audit_routes(view, now);
  std::ranges::move(audit_uplinks(view, now), std::back_inserter(findings));
  return findings;
}

void HealthMonitor::finish_audit(const FabricView& audited, std::vector<Event> findings, Time now) {
  audited_layout_ = audited.layout->version;
  audited_routes_ = audited.routes;
  // Uplinks that are uneven because something is down belong to that incident.
  const std::vector<Event> links_down = book_.open(EventKind::kLinkDown);
  const bool switch_down = !book_.open(EventKind::kSwitchDown).empty();
  std::erase_if(findings, [&](const Event& finding) {
    const auto at_this_switch = [&](const Event& down) {
      return down.hosts.empty() &&
             (down.port->guid == finding.subject.guid || down.peer->guid == finding.subject.guid);
    };
    return finding.kind == EventKind::kUplinksUneven &&
           (switch_down || std::ranges::any_of(links_down, at_this_switch));
  });
  for (const EventKind kind :
       {EventKind::kRouteLoop, EventKind::kRouteDeadEnd, EventKind::kUplinksUneven}) {
    std::vector<Event> present;
    std::ranges::copy_if(findings, std::back_inserter(present),
                         [&](const Event& e) { return e.kind == kind; });
    book_.reconcile(kind, present, now);
  }
}

}  // namespace weft::analysis
