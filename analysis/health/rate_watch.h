#pragma once

#include <map>

#include "analysis/health/incident_book.h"
#include "analysis/health/policy.h"
#include "model/fabric_view.h"

namespace weft::analysis {

/// Links that are slower or narrower than both ends support, or than they were.
class RateWatch {
 public:
  RateWatch(IncidentBook& book, const HealthPolicy& policy) : book_(book), policy_(policy) {}

  /// `before` is null for the first topology.
  void on_topology(const FabricView* before, const FabricView& after);

 private:
  struct Former {
    PortId peer;
    BytesPerSecond capacity;
    Time until;
  };

  void remember_losses(const FabricView& before, const FabricView& after);

  IncidentBook& book_;
  const HealthPolicy& policy_;
  /// What links that have since slowed or gone down could carry, by link_end().
  std::map<PortId, Former> former_;
};

}  // namespace weft::analysis
