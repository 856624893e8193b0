#pragma once

#include "model/job_search.h"
#include "model/usage_totals.h"
#include "web/routes.h"

namespace weft::web {

/// Any thread may use it. Each function may throw HttpError 404 or Unavailable.
class UsageSource {
 public:
  virtual ~UsageSource() = default;

  /// One sum for each host that has reported, by name.
  virtual std::vector<UsageReport> totals(const JobSelector& job) = 0;
  virtual std::vector<UsagePoint> series(const JobSelector& job, const UsageScope& scope) = 0;
};

/// `source` must outlive them.
RouteList usage_routes(UsageSource& source);

}  // namespace weft::web
