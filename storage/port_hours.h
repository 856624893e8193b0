#pragma once

#include <map>
#include <string>

#include "model/rollup.h"
#include "model/scale_history.h"
#include "storage/sql.h"

namespace weft::storage {

using Rollups = std::map<PortId, Rollup>;

/// Adds or replaces the rows behind the view `view_port_hours`.
void store_port_hours(Connection& sql, const std::string& fabric, TimeRange hour,
                      const Rollups& rollups, const ScaleHistory& scales);

}  // namespace weft::storage
