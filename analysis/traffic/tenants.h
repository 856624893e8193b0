#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/job_flows.h"
#include "analysis/traffic/traffic.h"
#include "model/hosts.h"

namespace weft::analysis {

/// A job that ran during an interval, as one fabric sees it.
struct Tenant {
  struct Seat {
    PortIndex port = 0;
    std::uint32_t rail = 0;
    bool has_agent = false;
  };

  JobKey key;
  Seconds present{};        ///< How much of the interval it ran for.
  std::vector<Seat> seats;  ///< Its hosts' ports, in order.
  /// The latest of each launch and host. They point into the arguments of find_tenants().
  std::vector<const NodeReport*> reports;
  /// The others that share one of its hosts where neither has an agent, in order.
  std::vector<JobIndex> lookalikes;
};

/// The jobs that have a host on the fabric: those that a scheduler listed, and those that only
/// their agents have spoken for. `reports` has the latest of each launch and host.
std::vector<Tenant> find_tenants(const HostDirectory& hosts, TimeRange interval,
                                 std::span<const std::shared_ptr<const Job>> jobs,
                                 std::span<const SharedReport> reports);

}  // namespace weft::analysis
