#pragma once

#include "web/history_routes.h"

// What the routes about a range of time take. Each throws HttpError 400.

namespace weft::web {

HistoryQuery history_query(const Arguments& arguments);
std::string metric_name(const Arguments& arguments);
StepChoice step_choice(const Arguments& arguments);
TopChoice top_choice(const Arguments& arguments);
std::vector<double> percents(const Arguments& arguments);
bool wants_csv(const Arguments& arguments);

}  // namespace weft::web
