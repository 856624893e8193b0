#pragma once

#include "web/metrics/readout.h"
#include "web/routes.h"

namespace weft::web {

/// Any thread may use it, and it never waits for the database.
class MetricSource {
 public:
  virtual ~MetricSource() = default;

  virtual Readout readout() = 0;
  /// What the settings say, for a scrape that does not choose.
  virtual MetricChoice usual_choice() = 0;
};

RouteList metric_routes(MetricSource& source);

}  // namespace weft::web
