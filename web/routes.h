#pragma once

#include "web/arguments.h"
#include "web/sources.h"

// The routes, as openapi.json describes them.

namespace weft::web {

Response get_topology(const Sources& sources, const Arguments& arguments);
Response get_load(const Sources& sources, const Arguments& arguments);
Response get_route(const Sources& sources, const Arguments& arguments);
Response get_port(const Sources& sources, const Arguments& arguments);
Response get_series(const Sources& sources, const Arguments& arguments);
Response get_footprint(const Sources& sources, const Arguments& arguments);

Response get_status(const Sources& sources, const Arguments& arguments);
Response get_health(const Sources& sources, const Arguments& arguments);
Response list_events(const Sources& sources, const Arguments& arguments);
Response get_cables(const Sources& sources, const Arguments& arguments);
Response get_impact(const Sources& sources, const Arguments& arguments);

Response list_labels(const Sources& sources, const Arguments& arguments);
Response put_label(const Sources& sources, const Arguments& arguments, std::string_view body);
Response delete_label(const Sources& sources, const Arguments& arguments);

Response list_jobs(const Sources& sources, const Arguments& arguments);
Response get_job(const Sources& sources, const Arguments& arguments);
Response get_mpi_profile(const Sources& sources, const Arguments& arguments);
Response get_matrix(const Sources& sources, const Arguments& arguments);

}  // namespace weft::web
