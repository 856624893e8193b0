#pragma once

#include <vector>

#include "model/alert.h"
#include "storage/sql.h"

namespace weft::storage {

/// Adds one that has fired, or brings it up to date.
void store_alert(Connection& sql, const AlertRecord& record);

/// The oldest first.
std::vector<AlertRecord> unsettled_alerts(Connection& sql);

/// The latest first, and one more than the limit if there are more.
std::vector<AlertRecord> search_alerts(Connection& sql, const AlertSearch& search);

}  // namespace weft::storage
