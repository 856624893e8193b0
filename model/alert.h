#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/event.h"
#include "model/job.h"
#include "model/port_choice.h"

namespace weft {

/// What an alert is about. This and AlertEnding are stored by name.
enum class AlertScope : std::uint8_t { kPort, kJob, kIncident };
inline constexpr std::array<std::string_view, 3> kAlertScopes{"port", "job", "incident"};

enum class AlertEnding : std::uint8_t {
  kRecovered,
  kGone,    ///< The job ended, or the link went down.
  kNoData,  ///< Nothing was heard of it for too long.
  kRuleRemoved,
  kSuperseded,  ///< The incident goes on with another severity, and so as another alert.
};
inline constexpr std::array<std::string_view, 5> kAlertEndings{"recovered", "gone", "no_data",
                                                               "rule_removed", "superseded"};

inline std::string_view to_string(AlertScope scope) { return kAlertScopes.at(std::size_t(scope)); }
inline std::string_view to_string(AlertEnding how) { return kAlertEndings.at(std::size_t(how)); }

/// The enumerator at the place that `name` has among `names`.
template <typename Enum>
std::optional<Enum> enumerator_named(const auto& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

/// Stands beside the kinds of event, for a fabric whose collector has fallen silent.
inline constexpr std::string_view kSweepsOverdue = "sweeps_overdue";

struct Threshold {
  double value = 0;
  bool above = true;  ///< Which side of it is the bad one.

  /// Positive for a reading on the bad side.
  double excess(double reading) const { return above ? reading - value : value - reading; }
};

struct AlertRule {
  std::string name;
  AlertScope scope = AlertScope::kPort;
  std::string metric;  ///< One that parse_metric() or find_job_metric() knows.
  Threshold threshold;
  Milliseconds fire_after{};   ///< How long every reading must have been bad.
  Milliseconds clear_after{};  ///< And how long none.
  Severity severity = Severity::kWarning;
  std::size_t most_alerts = 1000;  ///< On one fabric.
  std::string summary;
  std::map<std::string, std::string> labels;

  // What it applies to. Whatever is empty fits all.
  std::string fabric;
  std::vector<std::string> hosts;  ///< For ports: both ends of these hosts' links.
  PortChoice ports = PortChoice::kAll;
  std::vector<std::string> users;
  std::vector<std::string> partitions;
};

/// One rule's complaint about one port or job, or a health incident, from start to end.
struct Alert {
  std::string id;
  std::string rule;  ///< For an incident, its kind.
  AlertScope scope = AlertScope::kPort;
  Severity severity = Severity::kWarning;
  std::map<std::string, std::string> labels;
  std::string message;  ///< As of when it fired.

  std::string fabric;
  std::optional<PortId> port;  ///< With port 0, a whole node.
  std::optional<PortId> peer;
  std::string node;  ///< The name of the port's.
  std::optional<JobKey> job;
  std::string user;
  std::vector<std::string> hosts;

  std::string metric;  ///< This and the next three are empty for an incident.
  std::optional<Threshold> threshold;
  std::optional<double> value;  ///< The latest reading.
  std::optional<double> worst;

  Time since;                 ///< The first bad reading.
  std::optional<Time> fired;  ///< Empty while it is pending.
  std::optional<Time> ended;
  std::optional<AlertEnding> ending;
};

/// An alert, and who has been told of it.
struct AlertRecord {
  Alert alert;
  bool announced = false;  ///< It has fired outside any silence, so receivers are to hear of it.
  std::set<std::string> told_firing;  ///< These two hold the keys of receivers.
  std::set<std::string> told_ending;
  bool settled = false;  ///< It has ended, and nobody is owed word of it.
};

struct AlertSearch {
  TimeRange during{Time{}, kLatestTime};  ///< Alerts that fired at some time within it.
  std::optional<std::string> fabric;
  std::optional<std::string> rule;
  std::optional<std::string> job;  ///< Its id.
  std::uint32_t limit = 1000;
};

}  // namespace weft
