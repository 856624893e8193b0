#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/event.h"
#include "model/fabric_view.h"
#include "model/job_search.h"
#include "model/repair.h"

// What the API needs from the rest of the server. Every function may be called on many threads at
// once, and may throw HttpError (404 for something unknown) or Unavailable.

namespace weft::web {

/// How much of a view is needed. Each has all that the one before has.
enum class Detail { kStructure, kCounters, kCountersAndJobs };

class FabricSource {
 public:
  virtual ~FabricSource() = default;

  /// Every fabric as it is now, by name, without jobs. Never waits for the database.
  virtual std::vector<FabricView> live_views() = 0;

  /// One fabric at a past moment, or else now. The present never waits for the database.
  virtual FabricView view(const std::string& fabric, std::optional<Time> at, Detail detail) = 0;

  /// The last moment up to `by` at which the port's link was up, if it ever was.
  virtual std::optional<Time> last_up(const std::string& fabric, PortId port, Time by) = 0;

  /// For each job on the port in the minute up to `at`, or else now: those that it cannot be told
  /// from.
  virtual std::map<JobKey, std::vector<JobKey>> lookalikes(const std::string& /*fabric*/,
                                                           PortId /*port*/,
                                                           std::optional<Time> /*at*/) {
    return {};
  }
};

class JobSource {
 public:
  virtual ~JobSource() = default;

  virtual Job job(const JobSelector& selector) = 0;
};

class HealthSource {
 public:
  virtual ~HealthSource() = default;

  /// Those that are open. Never waits for the database.
  virtual std::vector<Event> incidents(const std::string& fabric) = 0;
  /// The latest first, and one more than the limit if there are more.
  virtual std::vector<Event> events(const EventSearch& search) = 0;
  /// For these two, the view must have its jobs.
  virtual std::vector<SuspectCable> cables(const FabricView& view, TimeRange during) = 0;
  virtual Impact impact(const FabricView& view, std::span<const PortIndex> ports, Time at) = 0;
};

class LabelBook {
 public:
  virtual ~LabelBook() = default;

  virtual std::map<Guid, Label> all() = 0;
  /// An empty label removes the node's.
  virtual void set(Guid node, const Label& label) = 0;
};

class BatchSink {
 public:
  virtual ~BatchSink() = default;

  /// Commits a batch or a bundle, and returns how many batches that was. HttpError 422 means that
  /// it never can be committed.
  virtual std::size_t ingest(std::string_view batch) = 0;

  /// Why batches cannot be committed just now; empty if they can.
  virtual std::optional<std::string> outage() = 0;
};

class TriageBook;

struct Sources {
  FabricSource& fabrics;
  JobSource& jobs;
  HealthSource& health;
  LabelBook& labels;
  BatchSink& batches;
  TriageBook& triage;
};

}  // namespace weft::web
