#pragma once

#include <map>

#include "model/naming.h"
#include "storage/sql.h"

namespace weft::storage {

/// An empty label removes the node's.
void store_label(Connection& sql, Guid node, const Label& label);

std::map<Guid, Label> load_labels(Connection& sql);

}  // namespace weft::storage
