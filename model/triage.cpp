#include "model/triage.h"

#include <fmt/core.h>

#include <algorithm>

namespace weft {

std::string event_id(const Event& event) {
  return fmt::format("{:.3f}-{}-{:x}-{}", unix_seconds(event.at), to_string(event.kind),
                     event.subject.guid.value, event.subject.port);
}

std::optional<Time> event_start(const std::string& id) {
  return parse_time(id.substr(0, id.find('-')));
}

bool Silence::covers(const Event& event, Time now) const {
  const Time last = std::min(event.ended.value_or(now), now);
  const auto is_mine = [&](std::optional<PortId> end) {
    return end && end->guid == node && port.value_or(end->port) == end->port;
  };
  return last >= during.from && last < during.to && fabric.value_or(event.fabric) == event.fabric &&
         kind.value_or(event.kind) == event.kind && (!host || event.affects(*host)) &&
         (!node || is_mine(event.subject) || is_mine(event.port) || is_mine(event.peer));
}

const Acknowledgement* Triage::acknowledgement(const Event& event) const {
  const auto found = acknowledgements.find({event.fabric, event_id(event)});
  return found == acknowledgements.end() ? nullptr : &found->second;
}

bool Triage::is_silenced(const Event& event, Time now) const {
  return std::ranges::any_of(silences,
                             [&](const Silence& silence) { return silence.covers(event, now); });
}

}  // namespace weft
