#include "daemon/outlets/alert_watch.h"

#include "analysis/alerts/subjects.h"
#include "daemon/diagnosis_watch.h"
#include "daemon/settings.h"
#include "runtime/clock.h"
#include "runtime/log.h"
#include "runtime/pause.h"
#include "storage/alert_store.h"
#include "web/triage_routes.h"

namespace weft::daemon {

AlertWatch::AlertWatch(const Settings& settings, Outlets::Parts parts)
    : AlertWatch(settings, parts, parts.database.transact(storage::unsettled_alerts)) {}

AlertWatch::AlertWatch(const Settings& settings, Outlets::Parts parts,
                       const std::vector<AlertRecord>& unsettled)
    : parts_(parts), started_(now()), post_(receivers_from(settings), unsettled, parts.database) {
  for (const AlertRecord& record : unsettled) {
    if (!record.alert.ended) book_.adopt(record.alert, started_);
  }
  configure(settings);
  watching_ = std::jthread{[this](const std::stop_token& stop) { watch(stop); }};
}

void AlertWatch::configure(const Settings& settings) {
  std::vector<AlertRule> rules = alert_rules_from(settings);
  const Milliseconds forget_after = policy_from(settings).forget_after;
  const std::lock_guard lock{mutex_};
  rules_ = std::move(rules);
  forget_after_ = forget_after;
  book_.keep_only(rules_, now());
}

void AlertWatch::watch(const std::stop_token& stop) {
  do {
    try {
      for (const FabricView& view : parts_.live.views()) examine(view);
      const auto silences = triage();
      const std::lock_guard lock{mutex_};
      book_.expire(forget_after_, now());
      post_.update(book_.take_changes(), *silences);
    } catch (const std::exception& error) {
      log::error("a pass over the alert rules failed: {}", error.what());
    }
  } while (pause_for(std::chrono::seconds{1}, stop));
}

void AlertWatch::examine(const FabricView& view) {
  const Time present = now();
  const std::vector<Event> incidents = parts_.health.incidents(view.name);
  const auto census = parts_.diagnosis.census(view.name);
  const bool in_sight = view.last_sweep && !view.is_stale(present);
  Seen& seen = seen_[view.name];
  const auto before = std::exchange(seen.view, in_sight ? std::optional{view} : std::nullopt);
  const bool swept = in_sight && before && before->last_sweep->started != view.last_sweep->started;
  const bool counted = census && std::exchange(seen.census, census->at) != census->at;

  const std::lock_guard lock{mutex_};
  if (!in_sight) book_.lose_sight(view.name, AlertScope::kPort);
  if (!census) book_.lose_sight(view.name, AlertScope::kJob);
  for (const AlertRule& rule : rules_) {
    if (!rule.fabric.empty() && rule.fabric != view.name) continue;
    if (rule.scope == AlertScope::kIncident) {
      const auto subjects = analysis::incident_subjects(rule, view, incidents, {started_, present});
      book_.judge(rule, view.name, *subjects, present);
    } else if (rule.scope == AlertScope::kPort && swept) {
      const auto subjects = analysis::port_subjects(rule, *before, view);
      book_.judge(rule, view.name, *subjects, view.last_sweep->started);
    } else if (rule.scope == AlertScope::kJob && counted) {
      book_.judge(rule, view.name, *analysis::job_subjects(rule, *census), census->at);
    }
  }
}

std::vector<AlertRecord> AlertWatch::open() {
  const std::lock_guard lock{mutex_};
  return post_.with_deliveries(book_.open());
}

std::vector<AlertRecord> AlertWatch::history(const AlertSearch& search) {
  post_.flush();
  return parts_.database.transact(
      [&](storage::Connection& sql) { return storage::search_alerts(sql, search); });
}

std::vector<web::RuleStatus> AlertWatch::rules() {
  const std::lock_guard lock{mutex_};
  std::vector<web::RuleStatus> statuses;
  statuses.reserve(rules_.size());
  for (const AlertRule& rule : rules_) {
    const auto counts = book_.counts(rule.name);
    statuses.push_back({rule, counts.pending, counts.firing, counts.omitted});
  }
  return statuses;
}

std::shared_ptr<const Triage> AlertWatch::triage() { return parts_.triage.current(); }

}  // namespace weft::daemon
