#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/counters.h"
#include "model/event.h"

// What admins have said about events and alerts.

namespace weft {

struct Alert;

/// Identifies an event within its fabric, and is safe in a URL.
std::string event_id(const Event& event);
/// When the event with that id began. Empty if it is no id.
std::optional<Time> event_start(const std::string& id);

/// Somebody has seen an event.
struct Acknowledgement {
  Time at;
  std::string comment;
};

/// For a while, events and alerts that fit every matcher that is set need no attention.
struct Silence {
  std::int64_t id = 0;
  TimeRange during;
  std::optional<std::string> fabric;
  std::optional<EventKind> kind;
  std::optional<std::string> host;
  std::optional<Guid> node;         ///< At either end of a link.
  std::optional<PortNumber> port;   ///< Of that node.
  std::optional<std::string> rule;  ///< No event fits this or the next.
  std::optional<std::string> job;   ///< Its id.
  std::string comment;

  /// An incident that outlasts the silence needs attention again.
  bool covers(const Event& event, Time now) const;
  bool covers(const Alert& alert, Time now) const;
};

/// Errors an hour.
using Thresholds = std::map<Counter, std::uint64_t>;

struct Triage {
  const Acknowledgement* acknowledgement(const Event& event) const;
  bool is_silenced(const Event& event, Time now) const;
  bool is_silenced(const Alert& alert, Time now) const;

  /// By fabric and event_id().
  std::map<std::pair<std::string, std::string>, Acknowledgement> acknowledgements;
  std::vector<Silence> silences;  ///< Past ones too.
  Thresholds thresholds;          ///< Those that override weftd's settings.
};

}  // namespace weft
