#pragma once

#include <optional>
#include <vector>

#include "analysis/health/counter_watch.h"
#include "analysis/health/link_watch.h"
#include "analysis/health/rate_watch.h"
#include "analysis/health/silence_watch.h"

namespace weft::analysis {

/// Turns one fabric's successive views into events. It reads no clock and does no I/O.
class HealthMonitor {
 public:
  /// `policy` must outlive it. `open` are the incidents that an earlier run left.
  HealthMonitor(const HealthPolicy& policy, const std::vector<Event>& open);
  HealthMonitor(const HealthMonitor&) = delete;
  HealthMonitor& operator=(const HealthMonitor&) = delete;

  /// Call it after every change to the view. The first view is the baseline.
  void observe(const FabricView& view);

  /// Ends the incidents whose time is up.
  void expire(Time now);

  /// Auditing routes is too slow for the ingest path, so it comes in three steps: the view to
  /// audit, if it has changed and settled; audit(), on any thread; and its result.
  std::optional<FabricView> audit_due() const;
  static std::vector<Event> audit(const FabricView& view, Time now);
  void finish_audit(const FabricView& audited, std::vector<Event> findings, Time now);

  /// Events from here have no fabric set.
  IncidentBook& book() { return book_; }
  const IncidentBook& book() const { return book_; }

 private:
  void on_topology(const FabricView& view);
  void watch_manager(const FabricView& view);

  const HealthPolicy& policy_;
  IncidentBook book_;
  LinkWatch links_{book_, policy_};
  RateWatch rates_{book_, policy_};
  CounterWatch counters_{book_, policy_, links_};
  SilenceWatch silence_{book_};

  std::optional<FabricView> last_;
  std::optional<SubnetManager> last_manager_;
  Time disturbed_;  ///< When the topology or the subnet manager last changed.
  std::string audited_layout_;
  std::shared_ptr<const Routes> audited_routes_;
};

}  // namespace weft::analysis
