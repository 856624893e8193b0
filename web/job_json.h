#pragma once

#include "web/json.h"

namespace weft::web {

json::object job_json(const Job& job);

}  // namespace weft::web
