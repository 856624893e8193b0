#pragma once

#include "model/job_report.h"
#include "model/job_search.h"
#include "web/routes.h"

namespace weft::web {

/// Called as the sources in sources.h are.
class ReportSource {
 public:
  virtual ~ReportSource() = default;

  /// With a veil, not even its sentences name a job that the veil hides.
  virtual JobReport report(const JobSelector& selector, JobVeil* veil) = 0;
  virtual Comparison compare(const JobReport& a, const JobReport& b) = 0;
};

RouteList report_routes(ReportSource& source);

}  // namespace weft::web
