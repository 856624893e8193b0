#include "analysis/health/incident_book.h"

#include <algorithm>
#include <set>

namespace weft::analysis {

void IncidentBook::resume(const Event& incident) {
  open_[{incident.kind, incident.subject}] = incident;
}

void IncidentBook::raise(Event event) {
  event.last_seen = event.at;
  if (const Event* earlier = find(event.kind, event.subject)) event.at = earlier->at;
  resume(event);
  changed(event);
}

std::optional<Event> IncidentBook::resolve(EventKind kind, PortId subject, Time at) {
  auto entry = open_.extract({kind, subject});
  if (!entry) return std::nullopt;
  Event& incident = entry.mapped();
  incident.ended = std::max(at, incident.at);
  changed(incident);
  return std::move(incident);
}

void IncidentBook::reconcile(EventKind kind, const std::vector<Event>& present, Time at) {
  std::set<PortId> subjects;
  for (const Event& event : present) {
    subjects.insert(event.subject);
    const Event* known = find(kind, event.subject);
    if (known == nullptr || known->message != event.message) raise(event);
  }
  for (const Event& incident : open(kind)) {
    if (!subjects.contains(incident.subject)) resolve(kind, incident.subject, at);
  }
}

void IncidentBook::expire(EventKind kind, Milliseconds patience, Time now) {
  for (const Event& incident : open(kind)) {
    if (incident.last_seen + patience <= now) resolve(kind, incident.subject, now);
  }
}

void IncidentBook::note(Event event) {
  event.ended = event.last_seen = event.at;
  changed(event);
}

void IncidentBook::explain(Event event, std::string_view cause) {
  event.cause = cause;
  event.severity = Severity::kInfo;
  if (!event.ended) resume(event);
  changed(event);
}

const Event* IncidentBook::find(EventKind kind, PortId subject) const {
  const auto found = open_.find({kind, subject});
  return found == open_.end() ? nullptr : &found->second;
}

std::vector<Event> IncidentBook::open() const {
  std::vector<Event> all;
  all.reserve(open_.size());
  for (const auto& [key, incident] : open_) all.push_back(incident);
  return all;
}

std::vector<Event> IncidentBook::open(EventKind kind) const {
  std::vector<Event> some;
  for (auto at = open_.lower_bound({kind, {}}); at != open_.end() && at->first.first == kind;
       ++at) {
    some.push_back(at->second);
  }
  return some;
}

std::vector<Event> IncidentBook::take_changes() {
  std::vector<Event> taken;
  taken.reserve(changes_.size());
  for (auto& [key, event] : changes_) taken.push_back(std::move(event));
  changes_.clear();
  return taken;
}

void IncidentBook::changed(const Event& event) {
  changes_[{event.at, event.kind, event.subject}] = event;
}

}  // namespace weft::analysis
