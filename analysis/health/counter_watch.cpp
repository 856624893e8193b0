#include "analysis/health/counter_watch.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/health/describe.h"

namespace weft::analysis {
namespace {

using namespace std::chrono_literals;

constexpr auto kHour = 1h;

std::vector<std::string_view> names_in(CounterMask mask) {
  std::vector<std::string_view> names;
  for (const Counter counter : kCounters) {
    if ((mask & mask_of(counter)) != 0) names.push_back(to_string(counter));
  }
  return names;
}

}  // namespace

void CounterWatch::on_sweep(const FabricView& view, std::span<const Step> steps) {
  const Time at = view.last_sweep->started;
  for (const Step& step : steps) count_errors(view, step);
  std::erase_if(errors_, [&](const auto& port) {
    return std::ranges::all_of(port.second,
                               [&](const auto& c) { return c.second.back().start + kHour < at; });
  });
  report_resets(view, steps);
  report_saturation(view);
}

void CounterWatch::count_errors(const FabricView& view, const Step& step) {
  // Errors from a long time without readings are no rate of now.
  if (step.after.at - step.before.at > kHour) return;
  if (links_.is_unsettled(view.topology(), step.port, step.after.at)) return;

  const Time minute = std::chrono::floor<std::chrono::minutes>(step.after.at);
  bool any = false;
  for (const auto& [counter, threshold] : policy_.errors_per_hour) {
    // Unlike a rate, the count up to the point where a counter sticks is still worth having.
    const auto then = step.before.get(counter);
    const auto now = step.after.get(counter);
    if (!then || now <= then) continue;
    auto& minutes = errors_[step.after.port][counter];
    if (minutes.empty() || minutes.back().start != minute) minutes.push_back({minute, 0});
    minutes.back().errors += static_cast<double>(*now - *then);
    any = true;
  }
  if (any) report_errors(view, step.port, errors_[step.after.port]);
}

void CounterWatch::report_errors(const FabricView& view, PortIndex port, LastHour& hour) {
  const Time at = view.last_sweep->started;
  Event event{.kind = EventKind::kPortErrors, .at = at, .severity = Severity::kWarning};
  std::vector<std::string> excesses;
  std::pair<bool, double> worst{};
  for (auto& [counter, minutes] : hour) {
    while (minutes.size() > 1 && minutes.front().start + kHour < at) minutes.pop_front();
    double errors = 0;
    for (const Minute& minute : minutes) errors += minute.errors;
    const auto threshold = static_cast<double>(policy_.errors_per_hour.at(counter));
    if (errors <= threshold || minutes.back().start + policy_.quiet_time + 1min < at) continue;
    excesses.push_back(
        fmt::format("{:.0f} {} (threshold {:.0f})", errors, to_string(counter), threshold));
    const std::pair badness{(mask_of(counter) & kCableErrors) != 0,
                            errors / std::max(threshold, 1.0)};
    if (badness <= worst) continue;
    worst = badness;
    event.value = errors;
    event.limit = threshold;
  }
  if (excesses.empty()) return;

  const auto [on_cable, times_threshold] = worst;
  if (on_cable) event.cause = kCauseCable;
  if (on_cable && times_threshold >= 100) event.severity = Severity::kCritical;
  event.message =
      fmt::format("{}, from {}, counted {} within an hour{}", port_name(*view.layout, port),
                  port_name(*view.layout, view.topology().peer(port)), fmt::join(excesses, " and "),
                  on_cable ? "; clean, reseat or replace the cable" : "");
  book_.raise(about_link(*view.layout, port, event));
}

void CounterWatch::report_resets(const FabricView& view, std::span<const Step> steps) {
  // Tools such as ibdiagnet clear the whole fabric, which is one event and not thousands.
  constexpr std::size_t kMostNamed = 8;
  std::map<NodeIndex, std::vector<PortIndex>> reset;
  for (const Step& step : steps) {
    if (was_reset(step.before, step.after) &&
        !links_.has_rebooted(view.topology(), step.port, step.after.at)) {
      reset[view.topology().owner(step.port)].push_back(step.port);
    }
  }
  for (const auto& [node, ports] : reset) {
    const std::string where =
        reset.size() > kMostNamed ? counted(reset.size(), "device")
        : ports.size() > 1 ? counted(ports.size(), "port") + " of " + view.layout->names[node]
                           : port_name(*view.layout, ports[0]);
    Event event = about_node(*view.layout, node,
                             {.kind = EventKind::kCounterReset,
                              .at = view.last_sweep->started,
                              .message = "something else reset the counters of " + where +
                                         ", so one sweep has no rates there"});
    event.port = view.topology().id(ports[0]);
    book_.note(event);
    if (reset.size() > kMostNamed) return;
  }
}

void CounterWatch::report_saturation(const FabricView& view) {
  const Topology& topology = view.topology();
  decltype(stuck_) stuck;
  for (PortIndex port = 0; port < topology.port_count(); ++port) {
    const auto& last = (*view.ports)[port].last;
    if (last && last->saturated != 0) stuck.emplace_back(last->port, last->saturated);
  }
  if (stuck == stuck_ && stuck_layout_ == view.layout->version) return;
  stuck_ = std::move(stuck);
  stuck_layout_ = view.layout->version;

  std::vector<Event> events;
  for (auto first = stuck_.begin(); first != stuck_.end();) {
    const PortId port = first->first;
    CounterMask counters = 0;
    std::size_t ports = 0;
    for (; first != stuck_.end() && first->first.guid == port.guid; ++first, ++ports)
      counters |= first->second;
    const NodeIndex node = *topology.index_of(port.guid);
    // The link may be sound, so no host is at fault: it is Weft that cannot see.
    events.push_back(
        {.kind = EventKind::kCounterSaturated,
         .subject = {port.guid, 0},
         .at = view.last_sweep->started,
         .severity = Severity::kWarning,
         .port = port,
         .message = fmt::format("{} stuck at the maximum on {} of {}, so Weft is blind there; "
                                "run weft-collector with --reset-saturated",
                                fmt::join(names_in(counters), ", "), counted(ports, "port"),
                                view.layout->names[node]),
         .value = static_cast<double>(ports)});
  }
  book_.reconcile(EventKind::kCounterSaturated, events, view.last_sweep->started);
}

}  // namespace weft::analysis
