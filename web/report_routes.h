#pragma once

#include "model/job_report.h"
#include "model/job_search.h"
#include "web/routes.h"

namespace weft::web {

/// Called as the sources in sources.h are.
class ReportSource {
 public:
  virtual ~ReportSource() = default;

  virtual JobReport report(const JobSelector& selector) = 0;
  virtual Comparison compare(const JobReport& a, const JobReport& b) = 0;
};

RouteList report_routes(ReportSource& source);

}  // namespace weft::web
