#include "web/job_json.h"
#include "web/json.h"
#include "web/routes.h"
#include "web/sources.h"

namespace weft::web {
namespace {

Response get_job(const Sources& sources, const Arguments& arguments) {
  return json_response(job_json(sources.jobs.job(arguments.job())));
}

}  // namespace

RouteList job_routes(const Sources& sources) { return {query("/jobs/{id}", sources, get_job)}; }

}  // namespace weft::web
