#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/guid.h"
#include "model/time.h"

namespace weft {

/// Kinds and severities are stored by name.
enum class EventKind : std::uint8_t {
  kLinkDown,
  kLinkUp,
  kLinkFlapping,
  kLinkDegraded,
  kPortErrors,
  kCounterReset,
  kCounterSaturated,
  kSwitchDown,
  kSwitchUp,
  kHostRebooted,
  kDeviceUnresponsive,
  kSubnetManagerChanged,
  kSubnetManagerMissing,
  kRouteLoop,
  kRouteDeadEnd,
  kUplinksUneven,
  kAdaptiveRouting,
};

std::string_view to_string(EventKind kind);
std::optional<EventKind> parse_event_kind(std::string_view name);

enum class Severity : std::uint8_t { kInfo, kWarning, kCritical };

std::string_view to_string(Severity severity);
std::optional<Severity> parse_severity(std::string_view name);

// The values of Event::cause.
inline constexpr std::string_view kCauseReboot = "reboot";  ///< The link's host restarted.
inline constexpr std::string_view kCauseSwitch = "switch";  ///< The link's switch went down.
inline constexpr std::string_view kCauseCable = "cable";    ///< The errors arise on the cable.

/// Something that happened on a fabric, or an incident that lasts. It is identified by its fabric,
/// kind, subject and start; the rest may be amended.
struct Event {
  std::string fabric;
  EventKind kind = EventKind::kLinkDown;
  PortId subject;  ///< A port; or with port 0, a node; or with no GUID either, the fabric.
  Time at;
  Time last_seen;             ///< When there was last news of it.
  std::optional<Time> ended;  ///< Empty while it is open.
  Severity severity = Severity::kInfo;
  std::optional<PortId> port;  ///< Where to look.
  std::optional<PortId> peer;  ///< The other end, if it is about a link.
  std::vector<std::string> hosts;
  std::string message;
  std::optional<double> value;  ///< What was measured, and
  std::optional<double> limit;  ///< what it was held against: docs/health.md has their units.
  std::string cause;

  bool affects(std::string_view host) const;
  bool operator==(const Event&) const = default;
};

struct EventSearch {
  TimeRange during{Time{}, kLatestTime};  ///< Events that lasted at some time within it.
  std::optional<std::string> fabric;
  std::vector<EventKind> kinds;  ///< Empty for all.
  std::optional<std::string> host;
  std::uint32_t limit = 1000;
};

}  // namespace weft
