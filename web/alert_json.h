#pragma once

#include "model/alert.h"
#include "web/json.h"

// Private to web/.

namespace weft::web {

json::object alert_json(const Alert& alert);
json::object labels_json(const std::map<std::string, std::string>& labels);
/// `above` and `below`, of which one at most is not null.
json::object threshold_json(const std::optional<Threshold>& threshold);

}  // namespace weft::web
