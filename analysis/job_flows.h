#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/node_report.h"

namespace weft::analysis {

/// How far back a port's list of jobs looks.
inline constexpr Milliseconds kRecent = std::chrono::minutes{1};

using SharedReport = std::shared_ptr<const NodeReport>;

/// The two stretches of time that attribution looks at.
struct Windows {
  TimeRange recent;  ///< Jobs that sent anything during it are listed.
  /// The part of it for which both the counters and the agents' reports are in. Shares compare the
  /// two over this; otherwise they would sag by however far the reports lag. It may have no length.
  TimeRange compared;
};

/// `sweep_ends` is in order. The compared window starts and ends on one of them.
Windows choose_windows(Time now, std::span<const Time> sweep_ends,
                       std::span<const SharedReport> reports);

/// Bytes that a job reported, in each of the windows.
struct Volume {
  double recent = 0;
  double compared = 0;
  double modelled = 0;  ///< The part of `recent` that was not measured.

  void add(const Volume& more, double factor) {
    recent += more.recent * factor;
    compared += more.compared * factor;
    modelled += more.modelled * factor;
  }
};

struct HostFlow {
  std::uint32_t from = 0;  ///< An index into JobFlows::hosts.
  std::uint32_t to = 0;
  Volume volume;
};

struct JobFlows {
  JobKey job;
  std::vector<std::string> hosts;
  std::vector<HostFlow> flows;  ///< Between different hosts only.
};

/// What each job sent between hosts. A report's traffic is taken as even over its period.
std::vector<JobFlows> job_flows(std::span<const SharedReport> reports, const Windows& windows);

}  // namespace weft::analysis
