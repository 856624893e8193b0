#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/alert.h"
#include "model/fabric_view.h"
#include "model/job_vitals.h"

namespace weft::analysis {

/// What one rule judges on one fabric at one moment: its ports, its jobs or its incidents.
class Subjects {
 public:
  virtual ~Subjects() = default;

  virtual std::size_t size() const = 0;
  /// Empty if it is unknown, or if the rule does not apply to this one.
  virtual std::optional<double> reading(std::size_t subject) const = 0;
  /// The one that an alert is about, unless it has gone or the rule no longer applies to it.
  virtual std::optional<std::size_t> find(const Alert& alert) const = 0;
  /// How an alert ends whose subject is not found.
  virtual AlertEnding ending_of(const Alert& /*alert*/) const { return AlertEnding::kGone; }
  /// Fills in the fields that say what the alert is about, and its message.
  virtual void describe(std::size_t subject, Alert& alert) const = 0;
};

// The results of these three refer to their arguments.

/// The readings are means over the time between the two views, so no sweep goes unjudged.
std::unique_ptr<Subjects> port_subjects(const AlertRule& rule, const FabricView& before,
                                        const FabricView& view);

std::unique_ptr<Subjects> job_subjects(const AlertRule& rule, const JobCensus& census);

/// The rule that makes an alert of every open incident of at least that severity.
AlertRule incident_rule(Severity least);

/// The open incidents, and the collector's silence once that has lasted for a while of the time
/// that weftd has been `listening`.
std::unique_ptr<Subjects> incident_subjects(const AlertRule& rule, const FabricView& view,
                                            const std::vector<Event>& open, TimeRange listening);

}  // namespace weft::analysis
