#pragma once

#include "web/caller.h"
#include "web/job_owners.h"
#include "web/routes.h"

namespace weft::web {

/// The only way by which a caller of Role::kUser reaches a route that reads. It opens the routes
/// that are listed in user_routes.cpp and no others, checks which jobs are asked about, and keeps
/// others' jobs out of the reply. Throws what the route throws, and HttpError 403 or 404.
Response answer_user(const Route& route, const Request& request, Fields fields,
                     const Caller& caller, JobOwners& owners);

}  // namespace weft::web
