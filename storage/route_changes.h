#pragma once

#include <string>
#include <vector>

#include "model/records.h"
#include "storage/sql.h"

namespace weft::storage {

/// The tables that were new or had changed after the start of `range` and up to its end: a record
/// for each, in order of time. Of more than `most`, the earliest.
std::vector<RoutesRecord> route_changes(Connection& sql, const std::string& fabric, TimeRange range,
                                        std::size_t most);

}  // namespace weft::storage
