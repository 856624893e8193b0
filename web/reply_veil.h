#pragma once

#include <string>
#include <string_view>

#include "model/job_veil.h"

// What stands between a route's JSON and a user. A job is any object with an `id` and an `attempt`.

namespace weft::web {

/// Quick. False means that it surely does not.
bool may_name_jobs(std::string_view reply);

/// Whether it has a job that is neither the user's nor a stand-in.
bool names_other_jobs(std::string_view reply, const std::string& user, JobVeil& veil);

/// Others' jobs become stand-ins that keep only their traffic. Text stays only in the fields that
/// are known to be about the fabric, so a field that is added later is blank until it is listed.
std::string veiled(std::string_view reply, JobVeil& veil);

}  // namespace weft::web
