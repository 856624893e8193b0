#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "model/event.h"

namespace weft::analysis {

/// One fabric's open incidents, at most one of each kind for each subject, and the changes to
/// events that have not been collected yet.
class IncidentBook {
 public:
  /// Takes up an incident that an earlier run left open.
  void resume(const Event& incident);

  /// Opens an incident at `event.at`, or brings the open one up to date.
  void raise(Event event);
  /// Ends the incident, if it is open, and returns it.
  std::optional<Event> resolve(EventKind kind, PortId subject, Time at);
  /// For conditions that can be checked whole: makes `present` the open incidents of that kind.
  void reconcile(EventKind kind, const std::vector<Event>& present, Time at);
  /// Ends the incidents of a kind of which there has been no news for `patience`.
  void expire(EventKind kind, Milliseconds patience, Time now);

  /// Something that takes no time.
  void note(Event event);
  /// Gives the cause of an event that was raised or noted earlier.
  void explain(Event event, std::string_view cause);

  const Event* find(EventKind kind, PortId subject) const;
  std::vector<Event> open() const;
  std::vector<Event> open(EventKind kind) const;

  /// Each event that has changed since the last call, as it is now.
  std::vector<Event> take_changes();

 private:
  void changed(const Event& event);

  std::map<std::pair<EventKind, PortId>, Event> open_;
  std::map<std::tuple<Time, EventKind, PortId>, Event> changes_;
};

}  // namespace weft::analysis
