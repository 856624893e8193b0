#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/event.h"
#include "model/fabric_view.h"
#include "model/job_profile.h"
#include "model/verdict.h"

namespace weft::analysis {

/// What one adapter port sent while the job ran.
struct RailUse {
  double bytes = 0;
  double coverage = 0;  ///< The fraction of that time for which it is known.
};

/// A fabric that some of the job's hosts are on.
struct FabricFile {
  std::string name;
  std::shared_ptr<const FabricLayout> layout;  ///< As the job found it.
  Routes routes;                               ///< Likewise.
  std::vector<RoutesRecord> later_routes;      ///< The tables that changed, in order of time.
  std::vector<Event> events;                   ///< Anywhere on it, while the job ran.
  std::map<PortId, RailUse> rails;
};

/// All that is on record about a job.
struct JobFile {
  Job job;
  Time now;
  std::vector<Toll> tolls;
  std::vector<Episode> episodes;   ///< Those that it had a part in.
  std::vector<NodeReport> totals;  ///< One for each launch and host; none without an agent.
  std::vector<FabricFile> fabrics;

  Time until() const { return std::max(job.start, job.end.value_or(now)); }
  Seconds life() const { return until() - job.start; }
};

}  // namespace weft::analysis
