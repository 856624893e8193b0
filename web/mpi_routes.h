#pragma once

#include "model/job_profile.h"
#include "model/job_search.h"
#include "model/mpi_series.h"
#include "web/routes.h"

namespace weft::web {

/// What the agents reported. Any thread may ask. Throws HttpError or Unavailable.
class MpiSource {
 public:
  virtual ~MpiSource() = default;

  virtual MpiProfile profile(const JobSelector& job, const MpiScope& scope) = 0;
  virtual std::vector<RankRow> ranks(const JobSelector& job, const MpiScope& scope) = 0;
  virtual TrafficMatrix matrix(const JobSelector& job, const MpiScope& scope,
                               const MatrixShape& shape) = 0;
  /// These two cover the part of the scope's range that was reported, and choose a step if given
  /// none.
  virtual MpiSeries series(const JobSelector& job, const MpiScope& scope,
                           std::optional<Milliseconds> step,
                           const std::optional<std::string>& function) = 0;
  virtual VariableSeries variables(const JobSelector& job, const MpiScope& scope,
                                   std::optional<Milliseconds> step) = 0;
  virtual SiteCalls site_calls(TimeRange range, const std::optional<std::string>& user) = 0;
};

/// `source` must outlive them.
RouteList mpi_routes(MpiSource& source);

}  // namespace weft::web
