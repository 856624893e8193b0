#include <fmt/core.h>

#include <charconv>

#include "web/json.h"
#include "web/routes.h"
#include "web/sources.h"

namespace weft::web {
namespace {

json::object job_json(const Job& job) {
  return extended(to_json(job.key), {{"name", null_if_empty(job.name)},
                                     {"user", null_if_empty(job.user)},
                                     {"account", null_if_empty(job.account)},
                                     {"partition", null_if_empty(job.partition)},
                                     {"hosts", to_json(job.hosts)},
                                     {"start", to_json(job.start)},
                                     {"end", to_json(job.end)},
                                     {"state", job.state},
                                     {"state_confirmed", job.state_confirmed},
                                     {"simulated", job.simulated}});
}

std::string to_text(const JobCursor& cursor) {
  return fmt::format("{:.3f}_{}", unix_seconds(cursor.start), cursor.serial);
}

std::optional<JobCursor> cursor_in(const Arguments& arguments) {
  const auto text = arguments.text("cursor");
  if (!text) return std::nullopt;
  const auto mark = text->find('_');
  const auto start = parse_time(text->substr(0, mark));
  const std::string_view digits = std::string_view{*text}.substr(mark + 1);
  std::int64_t serial = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), serial);
  if (mark == std::string::npos || !start || error != std::errc{} || end != digits.end()) {
    arguments.reject("cursor", "the 'next' of an earlier reply");
  }
  return JobCursor{*start, serial};
}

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

Response list_jobs(const Sources& sources, const Arguments& arguments) {
  constexpr std::uint32_t kLargestPage = 1000;
  JobSearch search{.user = arguments.text("user"),
                   .host = arguments.text("host"),
                   .state = arguments.text("state"),
                   .during = arguments.range(),
                   .after = cursor_in(arguments)};
  search.limit = arguments.number("limit", 1, kLargestPage).value_or(search.limit);

  const JobPage page = sources.jobs.search(search);
  json::array jobs;
  for (const Job& job : page.jobs) jobs.push_back(job_json(job));
  return json_response(
      {{"jobs", std::move(jobs)}, {"next", page.next ? to_json(to_text(*page.next)) : nullptr}});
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
  for (const auto& [name, value, peak] : profile.variables) {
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
      query("/jobs", sources, list_jobs),
      query("/jobs/{id}", sources, get_job),
      query("/jobs/{id}/mpi", sources, get_mpi_profile),
      query("/jobs/{id}/matrix", sources, get_matrix),
  };
}

}  // namespace weft::web
