#pragma once

#include <memory>

#include "model/diagnosis.h"
#include "model/job_search.h"
#include "web/routes.h"

namespace weft::web {

/// Called as the sources in sources.h are. The fabric is known to exist.
class CongestionSource {
 public:
  virtual ~CongestionSource() = default;

  /// At a past moment, or else now. The present never waits for the database.
  virtual Congestion congestion(const std::string& fabric, std::optional<Time> at) = 0;
  /// One more than the limit, if there are more.
  virtual std::vector<Episode> episodes(EpisodeSearch search,
                                        const std::optional<JobSelector>& job) = 0;
  /// The slice that has that moment, or else the latest. It has no length if there is none.
  virtual PortShares shares(const std::string& fabric, std::optional<Time> at) = 0;
  virtual JobSeries jobs_on_port(const std::string& fabric, PortId port, TimeRange range,
                                 Milliseconds step) = 0;
};

class FabricSource;

RouteList congestion_routes(FabricSource& fabrics, CongestionSource& source);

}  // namespace weft::web
