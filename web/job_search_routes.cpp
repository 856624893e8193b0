#include "web/job_search_routes.h"

#include <fmt/core.h>

#include <charconv>

#include "web/job_json.h"

namespace weft::web {
namespace {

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

Response list_jobs(JobIndex& index, const Arguments& arguments) {
  constexpr std::uint32_t kLargestPage = 1000;
  JobSearch search{.user = arguments.text("user"),
                   .host = arguments.text("host"),
                   .state = arguments.text("state"),
                   .during = arguments.range(),
                   .after = cursor_in(arguments)};
  search.limit = arguments.number("limit", 1, kLargestPage).value_or(search.limit);

  const JobPage page = index.search(search);
  json::array jobs;
  for (const Job& job : page.jobs) jobs.push_back(job_json(job));
  return json_response(
      {{"jobs", std::move(jobs)}, {"next", page.next ? to_json(to_text(*page.next)) : nullptr}});
}

}  // namespace

RouteList job_search_routes(JobIndex& index) { return {query("/jobs", index, list_jobs)}; }

}  // namespace weft::web
