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

/// An all-to-all among many hosts, whose pairs are too many to list. Each member's volume is split
/// among the members as their ranks are, and its own part stays on the host.
struct HostMesh {
  struct Member {
    std::uint32_t host = 0;
    double ranks = 0;  ///< As a fraction of the group's.
    Volume volume;
  };

  std::vector<Member> members;
};

struct JobFlows {
  JobKey job;
  std::vector<std::string> hosts;
  std::vector<HostFlow> flows;  ///< Between different hosts only.
  std::vector<HostMesh> meshes;
};

/// What each job sent between hosts. A report's traffic is taken as even over its period.
std::vector<JobFlows> job_flows(std::span<const SharedReport> reports, const Windows& windows);

/// One job's traffic in bytes a second, as Volume::recent: each report counts over its own period.
JobFlows job_rates(const JobKey& job, std::span<const NodeReport* const> reports);

}  // namespace weft::analysis
