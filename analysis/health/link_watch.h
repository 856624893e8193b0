#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "analysis/health/incident_book.h"
#include "analysis/health/outages.h"
#include "analysis/health/policy.h"
#include "analysis/health/readings.h"

namespace weft::analysis {

/// Links and switches that go down and come up, and whether a cable or a reboot is to blame.
class LinkWatch {
 public:
  LinkWatch(IncidentBook& book, const HealthPolicy& policy) : book_(book), policy_(policy) {}

  void on_topology(const FabricView& before, const FabricView& after);
  /// Ends the incidents of what is there. It is all that the first topology calls for.
  void close_recovered(const FabricView& view);
  void on_sweep(const FabricView& view, std::span<const Step> steps);

  /// Whether the link has just gone down or come up, which raises error counters on any cable.
  bool is_unsettled(const Topology& topology, PortIndex port, Time at) const;
  /// Whether the port is an adapter whose host has just restarted.
  bool has_rebooted(const Topology& topology, PortIndex port, Time at) const;

 private:
  /// What is remembered of a link that has had trouble lately.
  struct History {
    Time touched;
    std::vector<Event> downs;  ///< Within the quiet time, and not explained.
    bool judged = true;        ///< Nothing has been added to them since they were last counted.
    /// LinkDowned has risen by this much at each end. Whether the link is still down, perhaps with
    /// its whole switch, is for the collector's next topology to say.
    std::array<double, 2> bounces{};
    Time first_bounce;
    /// The adapter's last reading, which shows after its return whether the host restarted.
    std::optional<PortSample> adapter;
    std::optional<Time> rebooted;
  };

  History& touch(PortId link, Time at);
  void report_outage(const FabricLayout& layout, const Outage& outage, Time at);
  void report_down(const FabricView& before, PortIndex end, Time at);
  void report_arrivals(const FabricView& before, const FabricView& after);
  void count_down(const Event& down);
  void report_bounces(const FabricView& view, PortIndex end, History& history);
  void report_reboot(const FabricView& view, PortIndex end, History& history);
  void judge_flapping(const FabricView& view, PortIndex end, History& history);

  IncidentBook& book_;
  const HealthPolicy& policy_;
  std::map<PortId, History> links_;  ///< By link_end().
  std::map<Guid, Time> switches_up_;
};

}  // namespace weft::analysis
