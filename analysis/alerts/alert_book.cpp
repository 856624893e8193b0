#include "analysis/alerts/alert_book.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/alerts/subjects.h"

namespace weft::analysis {
namespace {

/// After a restart, a job that no scheduler lists is unknown until its agents next report.
constexpr Milliseconds kTimeToReappear = std::chrono::minutes{1};

std::string id_of(const Alert& alert) {
  const JobKey job = alert.job.value_or(JobKey{});
  const std::string identity =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}", alert.rule, alert.fabric, to_string(alert.severity),
                  to_string(alert.port.value_or(PortId{})), job.cluster, job.id, job.attempt);
  return fmt::format("{}-{:016x}", unix_ms(alert.since), std::hash<std::string>{}(identity));
}

Alert begin(const AlertRule& rule, const std::string& fabric, const Subjects& subjects,
            std::size_t subject, Time at) {
  Alert alert{.rule = rule.name,
              .scope = rule.scope,
              .severity = rule.severity,
              .labels = rule.labels,
              .fabric = fabric,
              .metric = rule.metric,
              .since = at};
  if (rule.scope != AlertScope::kIncident) {
    alert.threshold = rule.threshold;
    alert.value = alert.worst = subjects.reading(subject);
  }
  subjects.describe(subject, alert);
  alert.id = id_of(alert);
  return alert;
}

/// Unlike std::erase_if, it lets `keep` change what it is shown.
template <typename Item, typename Keep>
void sift(std::vector<Item>& items, Keep keep) {
  std::vector<Item> kept;
  kept.reserve(items.size());
  for (Item& item : items) {
    if (keep(item)) kept.push_back(std::move(item));
  }
  items = std::move(kept);
}

}  // namespace

void AlertBook::adopt(Alert alert, Time now) {
  const bool is_incident = alert.scope == AlertScope::kIncident;
  Group& group = groups_[{is_incident ? incident_rule({}).name : alert.rule, alert.fabric}];
  const Time missing_until = alert.job ? now + kTimeToReappear : Time{};
  group.alerts.push_back({std::move(alert), now, std::nullopt, missing_until});
}

void AlertBook::keep_only(std::span<const AlertRule> rules, Time now) {
  for (auto& [key, group] : groups_) {
    const auto rule = std::ranges::find(rules, key.first, &AlertRule::name);
    group.omitted = 0;
    sift(group.alerts, [&](Tracked& tracked) {
      const Alert& alert = tracked.alert;
      const bool same = rule != rules.end() && rule->scope == alert.scope &&
                        rule->metric == alert.metric &&
                        (rule->fabric.empty() || rule->fabric == alert.fabric) &&
                        (alert.threshold ? alert.threshold->above == rule->threshold.above
                                         : alert.severity >= rule->severity);
      return same || end(tracked, AlertEnding::kRuleRemoved, now);
    });
  }
  std::erase_if(groups_, [](const auto& entry) { return entry.second.alerts.empty(); });
}

void AlertBook::judge(const AlertRule& rule, const std::string& fabric, const Subjects& subjects,
                      Time at) {
  Group& group = groups_[{rule.name, fabric}];
  std::vector<bool> has_alert(subjects.size());
  sift(group.alerts, [&](Tracked& tracked) {
    if (const auto subject = subjects.find(tracked.alert)) {
      has_alert[*subject] = true;
      return follow(tracked, rule, subjects, *subject, at);
    }
    return at < tracked.may_be_missing_until ||
           calm(tracked, rule, subjects.ending_of(tracked.alert), at);
  });

  std::vector<std::pair<double, std::size_t>> newly_bad;
  for (std::size_t subject = 0; subject < subjects.size(); ++subject) {
    const auto reading = has_alert[subject] ? std::nullopt : subjects.reading(subject);
    if (reading && rule.threshold.excess(*reading) > 0)
      newly_bad.emplace_back(rule.threshold.excess(*reading), subject);
  }
  const std::size_t room = rule.most_alerts - std::min(rule.most_alerts, group.alerts.size());
  const std::span taken = std::span{newly_bad}.first(std::min(room, newly_bad.size()));
  std::partial_sort(newly_bad.data(), taken.data() + taken.size(),
                    newly_bad.data() + newly_bad.size(), std::greater{});
  group.omitted = newly_bad.size() - taken.size();
  for (const auto& [excess, subject] : taken) {
    group.alerts.push_back({begin(rule, fabric, subjects, subject, at)});
    follow(group.alerts.back(), rule, subjects, subject, at);
  }
}

bool AlertBook::follow(Tracked& tracked, const AlertRule& rule, const Subjects& subjects,
                       std::size_t subject, Time at) {
  Alert& alert = tracked.alert;
  tracked.may_be_missing_until = {};
  const auto reading = subjects.reading(subject);
  if (!reading) return alert.fired || at - tracked.last_read < rule.fire_after;
  tracked.last_read = at;
  const double excess = rule.threshold.excess(*reading);
  if (alert.threshold) {
    alert.threshold = rule.threshold;
    alert.value = reading;
    if (excess > rule.threshold.excess(alert.worst.value_or(*reading))) alert.worst = reading;
  }
  if (excess <= 0) return calm(tracked, rule, AlertEnding::kRecovered, at);
  tracked.calm_since.reset();
  if (!alert.fired && at - alert.since >= rule.fire_after) {
    subjects.describe(subject, alert);
    alert.fired = at;
    changes_.push_back(alert);
  }
  return true;
}

bool AlertBook::calm(Tracked& tracked, const AlertRule& rule, AlertEnding ending, Time at) {
  tracked.last_read = at;
  if (!tracked.calm_since) tracked.calm_since = at;
  const bool too_soon = tracked.alert.fired && at - *tracked.calm_since < rule.clear_after;
  return too_soon || end(tracked, ending, at);
}

bool AlertBook::end(Tracked& tracked, AlertEnding ending, Time at) {
  Alert& alert = tracked.alert;
  if (alert.fired) {
    alert.ended = std::max(at, *alert.fired);
    alert.ending = ending;
    changes_.push_back(alert);
  }
  return false;
}

void AlertBook::lose_sight(const std::string& fabric, AlertScope scope) {
  for (auto& [key, group] : groups_) {
    if (key.second != fabric) continue;
    sift(group.alerts, [&](Tracked& tracked) {
      if (tracked.alert.scope != scope) return true;
      tracked.calm_since.reset();
      return tracked.alert.fired.has_value();
    });
  }
}

void AlertBook::expire(Milliseconds patience, Time now) {
  for (auto& [key, group] : groups_) {
    sift(group.alerts, [&](Tracked& tracked) {
      return tracked.alert.scope == AlertScope::kIncident || now - tracked.last_read < patience ||
             end(tracked, AlertEnding::kNoData, now);
    });
  }
}

std::vector<Alert> AlertBook::open() const {
  std::vector<Alert> alerts;
  for (const auto& [key, group] : groups_) {
    for (const Tracked& tracked : group.alerts) alerts.push_back(tracked.alert);
  }
  return alerts;
}

AlertBook::Counts AlertBook::counts(const std::string& rule) const {
  Counts counts;
  for (const auto& [key, group] : groups_) {
    if (key.first != rule) continue;
    counts.omitted += group.omitted;
    for (const Tracked& tracked : group.alerts)
      ++(tracked.alert.fired ? counts.firing : counts.pending);
  }
  return counts;
}

}  // namespace weft::analysis
