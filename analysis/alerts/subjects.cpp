#include "analysis/alerts/subjects.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "model/metric.h"
#include "model/wording.h"

namespace weft::analysis {
namespace {

/// Long enough for a collector to restart, or to find a weftd that has.
constexpr Milliseconds kLongestSilence = std::chrono::minutes{1};

std::string complaint(const AlertRule& rule, bool is_fraction, const std::string& subject,
                      double reading) {
  const auto shown = [&](double value) {
    if (is_fraction) return fmt::format("{:.3g}%", 100 * value);
    if (rule.metric.ends_with("bytes_per_second")) return amount_of(value);
    return fmt::format("{:.4g}", value);
  };
  return fmt::format("{}: {} is {}, {} {}{}{}", subject, rule.metric, shown(reading),
                     rule.threshold.above ? "above" : "below", shown(rule.threshold.value),
                     rule.summary.empty() ? "" : ". ", rule.summary);
}

class Ports : public Subjects {
 public:
  Ports(const AlertRule& rule, const FabricView& before, const FabricView& view)
      : rule_(rule),
        metric_(parse_metric(rule.metric).value()),
        before_(before),
        view_(view),
        on_hosts_(view.topology().port_count(), rule.hosts.empty()) {
    for (const std::string& host : rule.hosts) {
      for (const PortIndex rail : view.layout->hosts.rails(host))
        on_hosts_[rail] = on_hosts_[view.topology().peer(rail)] = true;
    }
  }

  std::size_t size() const override { return on_hosts_.size(); }

  std::optional<double> reading(std::size_t subject) const override {
    const auto port = static_cast<PortIndex>(subject);
    if (!applies_to(port)) return std::nullopt;
    const auto was = &before_.topology() == &view_.topology()
                         ? port
                         : before_.topology().index_of(view_.topology().id(port));
    if (!was) return std::nullopt;
    const auto& first = (*before_.ports)[*was].last;
    const auto& last = (*view_.ports)[port].last;
    if (!first || !last) return std::nullopt;
    std::optional<double> sum;
    for (CounterMask rest = metric_.counters; rest != 0; rest &= rest - 1) {
      const auto rate = per_second(*first, *last, static_cast<Counter>(std::countr_zero(rest)));
      if (rate) sum = sum.value_or(0) + *rate;
    }
    const auto value =
        sum ? in_metric({.mean = *sum}, metric_, view_.layout->scales[port]) : std::nullopt;
    return value ? std::optional{value->mean} : std::nullopt;
  }

  std::optional<std::size_t> find(const Alert& alert) const override {
    const auto port = view_.topology().index_of(alert.port.value());
    if (port && applies_to(*port)) return *port;
    return std::nullopt;
  }

  void describe(std::size_t subject, Alert& alert) const override {
    const Topology& topology = view_.topology();
    const auto port = static_cast<PortIndex>(subject);
    const PortIndex peer = topology.peer(port);
    alert.port = topology.id(port);
    alert.peer = topology.id(peer);
    alert.node = view_.layout->name_of(port);
    alert.hosts.clear();
    for (const PortIndex end : {port, peer}) {
      const std::string& host = view_.layout->hosts.host_of(topology.owner(end));
      if (!host.empty()) alert.hosts.push_back(host);
    }
    const std::string link =
        fmt::format("{}/{} to {}", alert.node, alert.port->port, view_.layout->name_of(peer));
    alert.message = complaint(rule_, metric_.is_fraction(), link, alert.value.value());
  }

 private:
  bool applies_to(PortIndex port) const {
    return on_hosts_[port] && includes(rule_.ports, view_.topology().node_of(port).kind);
  }

  const AlertRule& rule_;
  Metric metric_;
  const FabricView& before_;
  const FabricView& view_;
  std::vector<bool> on_hosts_;
};

class Jobs : public Subjects {
 public:
  Jobs(const AlertRule& rule, const JobCensus& census)
      : rule_(rule), metric_(*find_job_metric(rule.metric)) {
    const auto fits = [](const std::vector<std::string>& wanted, const std::string& actual) {
      return wanted.empty() || std::ranges::count(wanted, actual) > 0;
    };
    for (const JobVitals& job : census.jobs) {
      const std::string partition = job.listed ? job.listed->partition : "";
      if (fits(rule.users, job.user()) && fits(rule.partitions, partition)) jobs_.push_back(&job);
    }
  }

  std::size_t size() const override { return jobs_.size(); }

  std::optional<double> reading(std::size_t subject) const override {
    return metric_.of(*jobs_[subject]);
  }

  std::optional<std::size_t> find(const Alert& alert) const override {
    const auto found = std::ranges::lower_bound(jobs_, alert.job.value(), {}, &JobVitals::key);
    if (found == jobs_.end() || (*found)->key != alert.job) return std::nullopt;
    return static_cast<std::size_t>(found - jobs_.begin());
  }

  void describe(std::size_t subject, Alert& alert) const override {
    const JobVitals& job = *jobs_[subject];
    alert.job = job.key;
    alert.user = job.user();
    alert.hosts = job.hosts();
    const std::string whose = alert.user.empty() ? "" : " of " + alert.user;
    alert.message =
        complaint(rule_, metric_.is_fraction, "Job " + job.key.id + whose, alert.value.value());
  }

 private:
  const AlertRule& rule_;
  const JobMetric& metric_;
  std::vector<const JobVitals*> jobs_;
};

/// An incident reads 1 or more, by its severity. One that turns graver is a new subject, and so is
/// announced again.
class Incidents : public Subjects {
 public:
  Incidents(const AlertRule& rule, const FabricView& view, const std::vector<Event>& open,
            TimeRange listening)
      : view_(view) {
    for (const Event& event : open) {
      if (event.severity >= rule.severity) add(to_string(event.kind), event, true);
    }
    if (!view.is_stale(listening.to)) return;
    const Time heard = view.last_sweep ? view.last_sweep->ended() : view.discovered;
    overdue_.severity = Severity::kCritical;
    overdue_.message = fmt::format("No sweep of {} has arrived since {}; check its weft-collector",
                                   view.name, to_rfc3339(heard));
    add(kSweepsOverdue, overdue_, listening.to - std::max(heard, listening.from) > kLongestSilence);
  }

  std::size_t size() const override { return entries_.size(); }

  std::optional<double> reading(std::size_t subject) const override {
    const Entry& entry = entries_[subject];
    return entry.certain ? std::optional{1.0 + int(entry.event->severity)} : std::nullopt;
  }

  std::optional<std::size_t> find(const Alert& alert) const override {
    const auto found = places_.find({alert.rule, alert.port.value_or(PortId{}), alert.severity});
    return found == places_.end() ? std::nullopt : std::optional{found->second};
  }

  AlertEnding ending_of(const Alert& alert) const override {
    const bool goes_on = std::ranges::any_of(
        std::array{Severity::kInfo, Severity::kWarning, Severity::kCritical},
        [&](Severity severity) {
          return places_.contains({alert.rule, alert.port.value_or(PortId{}), severity});
        });
    return goes_on ? AlertEnding::kSuperseded : AlertEnding::kRecovered;
  }

  void describe(std::size_t subject, Alert& alert) const override {
    const Event& event = *entries_[subject].event;
    alert.rule = entries_[subject].kind;
    alert.severity = event.severity;
    alert.message = event.message;
    alert.hosts = event.hosts;
    if (event.subject != PortId{}) alert.port = event.subject;
    alert.peer = event.port == event.subject ? event.peer : event.port;
    if (const auto node = view_.topology().index_of(event.subject.guid))
      alert.node = view_.layout->names[*node];
  }

 private:
  struct Entry {
    std::string_view kind;
    const Event* event;
    bool certain;
  };

  void add(std::string_view kind, const Event& event, bool certain) {
    if (places_.try_emplace({kind, event.subject, event.severity}, entries_.size()).second)
      entries_.push_back({kind, &event, certain});
  }

  const FabricView& view_;
  Event overdue_;
  std::vector<Entry> entries_;
  std::map<std::tuple<std::string_view, PortId, Severity>, std::size_t> places_;
};

}  // namespace

std::unique_ptr<Subjects> port_subjects(const AlertRule& rule, const FabricView& before,
                                        const FabricView& view) {
  return std::make_unique<Ports>(rule, before, view);
}

std::unique_ptr<Subjects> job_subjects(const AlertRule& rule, const JobCensus& census) {
  return std::make_unique<Jobs>(rule, census);
}

AlertRule incident_rule(Severity least) {
  return {.name = "incidents", .scope = AlertScope::kIncident, .severity = least};
}

std::unique_ptr<Subjects> incident_subjects(const AlertRule& rule, const FabricView& view,
                                            const std::vector<Event>& open, TimeRange listening) {
  return std::make_unique<Incidents>(rule, view, open, listening);
}

}  // namespace weft::analysis
