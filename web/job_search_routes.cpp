#include "web/job_search_routes.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "model/hostlist.h"
#include "model/text.h"
#include "web/job_cursor.h"
#include "web/job_json.h"

namespace weft::web {
namespace {

constexpr std::uint32_t kLargestPage = 1000;
constexpr std::size_t kMostHosts = 1024;

/// The index of the parameter's value among `names`.
template <std::size_t kCount>
std::optional<std::size_t> choice(const Arguments& arguments, std::string_view parameter,
                                  const std::array<std::string_view, kCount>& names) {
  const auto given = arguments.text(parameter);
  if (!given) return std::nullopt;
  const auto* found = std::ranges::find(names, *given);
  if (found == names.end()) {
    arguments.reject(parameter, fmt::format("one of {}", fmt::join(names, ", ")));
  }
  return found - names.begin();
}

std::vector<std::string> hosts_in(const Arguments& arguments) try {
  const auto list = arguments.text("host");
  auto hosts = list ? expand_hostlist(*list) : std::vector<std::string>{};
  if (list && (hosts.empty() || hosts.size() > kMostHosts)) {
    arguments.reject("host", fmt::format("a list of 1 to {} hosts", kMostHosts));
  }
  return hosts;
} catch (const std::invalid_argument&) {
  arguments.reject("host", "a host, or a hostlist such as n[01-16]");
}

std::vector<std::string> states_in(const Arguments& arguments) {
  std::istringstream stream{lower_case(arguments.text("state").value_or(""))};
  std::vector<std::string> states;
  for (std::string state; std::getline(stream, state, ',');) states.push_back(state);
  return states;
}

std::vector<Guid> switches_in(JobIndex& index, const Arguments& arguments) {
  const auto given = arguments.text("switch");
  if (!given) return {};
  if (given->starts_with("0x")) return {arguments.guid("switch")};
  auto named = index.switches_named(*given);
  if (named.empty()) {
    throw HttpError(404, fmt::format("no switch is called '{:.80}' now; give its GUID", *given));
  }
  return named;
}

std::optional<PortId> link_in(const Arguments& arguments) {
  const auto given = arguments.text("link");
  if (!given) return std::nullopt;
  const auto mark = given->find_last_of("/:");
  const auto guid = parse_guid(given->substr(0, mark));
  const std::string_view digits = std::string_view{*given}.substr(mark + 1);
  PortNumber port = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), port);
  if (mark == std::string::npos || !guid || error != std::errc{} || end != digits.end()) {
    arguments.reject("link", "one of its ends, such as 0x0002c90300a1b2c3/7");
  }
  return PortId{*guid, port};
}

JobSearch search_in(JobIndex& index, const Arguments& arguments) {
  JobSearch search{.id = arguments.text("id"),
                   .cluster = arguments.text("cluster"),
                   .user = arguments.text("user"),
                   .account = arguments.text("account"),
                   .partition = arguments.text("partition"),
                   .name = arguments.text("name"),
                   .text = arguments.text("q"),
                   .hosts = hosts_in(arguments),
                   .states = states_in(arguments),
                   .switches = switches_in(index, arguments),
                   .link = link_in(arguments),
                   .during = arguments.range()};
  if (const auto part = choice<3>(arguments, "congestion", {"suffered", "caused", "any"})) {
    search.congestion = static_cast<JobSearch::Congestion>(*part);
  }
  search.sort = static_cast<JobSort>(choice(arguments, "sort", kJobSortNames).value_or(0));
  const bool alphabetical = search.sort == JobSort::kUser || search.sort == JobSort::kName;
  const auto order = choice<2>(arguments, "order", {"desc", "asc"});
  search.descending = order ? *order == 0 : !alphabetical;
  search.limit = arguments.number("limit", 1, kLargestPage).value_or(search.limit);
  if (const auto cursor = arguments.text("cursor")) {
    search.after = parse_cursor(*cursor, search);
    if (!search.after)
      arguments.reject("cursor", "the 'next' of an earlier reply with the same order");
  }
  return search;
}

json::object congestion_json(const std::optional<CongestionTimes>& times) {
  const auto seconds = [&](Seconds CongestionTimes::* member) {
    return times ? to_json(((*times).*member).count()) : nullptr;
  };
  return {{"suffered_seconds", seconds(&CongestionTimes::suffered)},
          {"caused_seconds", seconds(&CongestionTimes::caused)},
          {"lost_seconds", seconds(&CongestionTimes::lost)}};
}

Response list_jobs(JobIndex& index, const Arguments& arguments) {
  const JobSearch search = search_in(index, arguments);
  const JobPage page = index.search(search);
  json::array jobs;
  for (const auto& [job, congestion] : page.jobs) {
    jobs.push_back(extended(job_json(job), congestion_json(congestion)));
  }
  return json_response({{"jobs", std::move(jobs)},
                        {"next", page.next ? to_json(to_text(*page.next, search)) : nullptr}});
}

Response get_summary(JobIndex& index, const Arguments& arguments) {
  const JobSummary summary = index.summary(arguments.job());
  json::object reply{{"updated", to_json(summary.updated)},
                     {"final", summary.final},
                     {"mpi", nullptr},
                     {"footprint", nullptr},
                     {"traffic", nullptr}};
  if (const auto& mpi = summary.mpi) {
    reply["mpi"] = json::object{{"ranks", mpi->ranks},
                                {"calls", mpi->calls},
                                {"bytes", mpi->bytes},
                                {"seconds", mpi->time.count()},
                                {"top_call", null_if_empty(mpi->top_call)}};
  }
  if (const auto& footprint = summary.footprint) {
    reply["footprint"] = json::object{{"links", footprint->links},
                                      {"switches", footprint->switches},
                                      {"basis", to_string(footprint->basis)}};
  }
  if (const auto& traffic = summary.traffic) {
    reply["traffic"] = json::object{{"xmit_bytes", traffic->xmit_bytes},
                                    {"peak_bytes_per_second", traffic->peak_bytes_per_second},
                                    {"mean_stall", to_json(traffic->mean_stall)},
                                    {"peak_stall", to_json(traffic->peak_stall)},
                                    {"coverage", traffic->coverage},
                                    {"resolution", Seconds{traffic->resolution}.count()}};
  }
  return json_response(extended(std::move(reply), congestion_json(summary.congestion)));
}

}  // namespace

RouteList job_search_routes(JobIndex& index) {
  return {query("/jobs", index, list_jobs), query("/jobs/{id}/summary", index, get_summary)};
}

}  // namespace weft::web
