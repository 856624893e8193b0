#pragma once

#include "web/routes.h"

namespace weft::web {

/// Tells standby collectors whether to sweep. Called as the sources in sources.h are.
class LeaseDesk {
 public:
  virtual ~LeaseDesk() = default;

  /// True if the fabric is this sender's, as it becomes once it has gone unswept for `patience`.
  virtual bool lease(const std::string& fabric, const std::string& sender,
                     Milliseconds patience) = 0;
};

RouteList lease_routes(LeaseDesk& desk);

}  // namespace weft::web
