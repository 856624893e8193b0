#pragma once

#include <map>

#include "model/naming.h"
#include "model/usage.h"
#include "storage/sql.h"

// Where weft-node has found each adapter.

namespace weft::storage {

/// The latest word on an adapter counts, and a host's list replaces its earlier ones.
void store_adapters(Connection& sql, const HostAdapters& record);

/// Changes whenever load_homes() would.
std::int64_t homes_version(Connection& sql);
std::map<Guid, AdapterHome> load_homes(Connection& sql);

}  // namespace weft::storage
