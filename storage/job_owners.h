#pragma once

#include <set>

#include "model/job.h"
#include "storage/sql.h"

namespace weft::storage {

/// Those of `keys` that are the user's. Where a key fits several jobs, because its id was used
/// again or its cluster is unknown, all of them must be.
std::set<JobKey> owned_by(Connection& sql, const std::string& user, const std::set<JobKey>& keys);

/// What each cluster last called the user with that number.
std::set<std::string> users_with_uid(Connection& sql, std::uint32_t uid);

/// Whether jobs have run under that name, but only with other numbers.
bool has_other_uid(Connection& sql, const std::string& user, std::uint32_t uid);

}  // namespace weft::storage
