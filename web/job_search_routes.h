#pragma once

#include "model/job_query.h"
#include "web/routes.h"

namespace weft::web {

/// Called as the sources in sources.h are.
class JobIndex {
 public:
  virtual ~JobIndex() = default;

  virtual JobPage search(const JobSearch& search) = 0;
  /// Of those that are there now.
  virtual std::vector<Guid> switches_named(const std::string& name) = 0;
  virtual JobSummary summary(const JobSelector& selector) = 0;
};

RouteList job_search_routes(JobIndex& index);

}  // namespace weft::web
