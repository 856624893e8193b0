#include "web/job_json.h"
#include "web/json.h"
#include "web/routes.h"
#include "web/sources.h"

namespace weft::web {
namespace {

template <typename Matrix>
Response matrix_response(const Matrix& matrix) {
  json::array edges;
  for (const auto& edge : matrix) {
    edges.push_back(json::object{{"from", edge.from},
                                 {"to", edge.to},
                                 {"kind", to_string(edge.kind)},
                                 {"bytes", edge.bytes},
                                 {"basis", to_string(edge.basis)}});
  }
  return json_response({{"edges", std::move(edges)}});
}

Response get_job(const Sources& sources, const Arguments& arguments) {
  return json_response(job_json(sources.jobs.job(arguments.job())));
}

Response get_mpi_profile(const Sources& sources, const Arguments& arguments) {
  const MpiProfile profile =
      sources.jobs.profile(arguments.job(), arguments.number("rank", 0, kMostRanks));
  json::object calls;
  for (const CallTotals& totals : profile.calls) {
    calls[totals.function] = json::object{{"count", totals.count},
                                          {"bytes", totals.bytes},
                                          {"seconds", Seconds{totals.time}.count()}};
  }
  json::array variables;
  for (const auto& [name, value, peak, cumulative] : profile.variables) {
    variables.push_back(json::object{{"name", name}, {"value", value}, {"peak", peak}});
  }
  return json_response({{"ranks", profile.ranks},
                        {"library", null_if_empty(profile.library)},
                        {"incomplete", profile.incomplete},
                        {"calls", std::move(calls)},
                        {"variables", std::move(variables)}});
}

Response get_matrix(const Sources& sources, const Arguments& arguments) {
  const std::string by = arguments.text("by").value_or("rank");
  if (by == "host") return matrix_response(sources.jobs.host_matrix(arguments.job()));
  if (by != "rank") arguments.reject("by", "rank or host");
  return matrix_response(sources.jobs.rank_matrix(arguments.job()));
}

}  // namespace

RouteList job_routes(const Sources& sources) {
  return {
      query("/jobs/{id}", sources, get_job),
      query("/jobs/{id}/mpi", sources, get_mpi_profile),
      query("/jobs/{id}/matrix", sources, get_matrix),
  };
}

}  // namespace weft::web
