#include "model/triage.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/alert.h"
#include "model/naming.h"

namespace weft {
namespace {

bool spans(const Silence& silence, std::optional<Time> ended, Time now) {
  const Time last = std::min(ended.value_or(now), now);
  return last >= silence.during.from && last < silence.during.to;
}

bool is_at(const Silence& silence, std::initializer_list<std::optional<PortId>> places) {
  return !silence.node || std::ranges::any_of(places, [&](std::optional<PortId> place) {
    return place && place->guid == silence.node &&
           silence.port.value_or(place->port) == place->port;
  });
}

}  // namespace

std::string event_id(const Event& event) {
  return fmt::format("{:.3f}-{}-{:x}-{}", unix_seconds(event.at), to_string(event.kind),
                     event.subject.guid.value, event.subject.port);
}

std::optional<Time> event_start(const std::string& id) {
  return parse_time(id.substr(0, id.find('-')));
}

bool Silence::covers(const Event& event, Time now) const {
  return spans(*this, event.ended, now) && !rule && !job &&
         fabric.value_or(event.fabric) == event.fabric && kind.value_or(event.kind) == event.kind &&
         (!host || event.affects(*host)) && is_at(*this, {event.subject, event.port, event.peer});
}

bool Silence::covers(const Alert& alert, Time now) const {
  return spans(*this, alert.ended, now) && (!fabric || fabric == alert.fabric) &&
         (!kind || to_string(*kind) == alert.rule) && (!rule || rule == alert.rule) &&
         (!job || (alert.job && alert.job->id == job)) &&
         (!host || std::ranges::count(alert.hosts, host_key(*host), host_key) > 0) &&
         is_at(*this, {alert.port, alert.peer});
}

const Acknowledgement* Triage::acknowledgement(const Event& event) const {
  const auto found = acknowledgements.find({event.fabric, event_id(event)});
  return found == acknowledgements.end() ? nullptr : &found->second;
}

bool Triage::is_silenced(const Event& event, Time now) const {
  return std::ranges::any_of(silences,
                             [&](const Silence& silence) { return silence.covers(event, now); });
}

bool Triage::is_silenced(const Alert& alert, Time now) const {
  return std::ranges::any_of(silences,
                             [&](const Silence& silence) { return silence.covers(alert, now); });
}

}  // namespace weft
