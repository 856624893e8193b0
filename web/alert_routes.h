#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/triage.h"
#include "web/outlet_status.h"
#include "web/routes.h"

namespace weft::web {

/// Any thread may use it. Only history() waits for the database, and may throw Unavailable.
class AlertSource {
 public:
  virtual ~AlertSource() = default;

  /// Pending and firing.
  virtual std::vector<AlertRecord> open() = 0;
  /// The latest first, and one more than the limit if there are more.
  virtual std::vector<AlertRecord> history(const AlertSearch& search) = 0;
  virtual std::vector<RuleStatus> rules() = 0;
  virtual std::vector<ReceiverStatus> receivers() = 0;
  virtual std::shared_ptr<const Triage> triage() = 0;
};

RouteList alert_routes(AlertSource& source);

}  // namespace weft::web
