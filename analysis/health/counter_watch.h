#pragma once

#include <deque>
#include <map>
#include <span>

#include "analysis/health/link_watch.h"

namespace weft::analysis {

/// Error rates, and counters that were reset or are stuck.
class CounterWatch {
 public:
  CounterWatch(IncidentBook& book, const HealthPolicy& policy, const LinkWatch& links)
      : book_(book), policy_(policy), links_(links) {}

  void on_sweep(const FabricView& view, std::span<const Step> steps);

 private:
  struct Minute {
    Time start;
    double errors;
  };
  using LastHour = std::map<Counter, std::deque<Minute>>;

  void count_errors(const FabricView& view, const Step& step);
  void report_errors(const FabricView& view, PortIndex port, LastHour& hour);
  void report_resets(const FabricView& view, std::span<const Step> steps);
  void report_saturation(const FabricView& view);

  IncidentBook& book_;
  const HealthPolicy& policy_;
  const LinkWatch& links_;
  std::map<PortId, LastHour> errors_;  ///< Only of the ports that had some.
  std::vector<std::pair<PortId, CounterMask>> stuck_;
  std::string stuck_layout_;
};

}  // namespace weft::analysis
