#pragma once

#include <set>

#include "model/job.h"
#include "storage/sql.h"

namespace weft::storage {

/// Those of `keys` that are the user's. Where a key fits several jobs, because its id was used
/// again or its cluster is unknown, all of them must be.
std::set<JobKey> owned_by(Connection& sql, const std::string& user, const std::set<JobKey>& keys);

/// What the scheduler last called the user with that number.
std::optional<std::string> user_with_uid(Connection& sql, std::uint32_t uid);

}  // namespace weft::storage
