#include <fmt/core.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/lookup.h"
#include "cli/terminal.h"
#include "cli/times.h"
#include "model/job_query.h"
#include "runtime/failure.h"

namespace weft::cli {
namespace {

/// `GUID/PORT`. That spelling needs no topology, so it also finds a link that has gone.
std::string link_parameter(Api& api, const Call& call) {
  std::string typed = call.text("--link");
  if (typed.empty() ||
      (typed.starts_with("0x") && typed.find_first_of("/:") != std::string::npos)) {
    return typed;
  }
  const auto inventories = fetch_inventories(api, call.fabric);
  const Place place = find_place(fabric_with(inventories, {typed}), typed, Rails::kAmbiguous);
  if (!place.port) {
    throw Failure(fmt::format("'{}' names no port", typed),
                  "write one end of the link, as leaf1/7");
  }
  return fmt::format("{}/{}", to_string(place.guid), *place.port);
}

Json fetch_jobs(Api& api, const Call& call) {
  constexpr std::size_t kLargestPage = 1000;
  const auto limit = static_cast<std::size_t>(call.number("--limit"));
  const std::string since = moment_parameter(call.text("--since"), api.now());
  const std::string until = moment_parameter(call.text("--until"), api.now());
  if (!since.empty() && !until.empty() && std::stod(since) > std::stod(until)) {
    throw Misuse("--since is later than --until");
  }
  const std::string link = link_parameter(api, call);
  const bool alphabetical = call.text("--sort") == "user" || call.text("--sort") == "name";
  std::vector<Json> jobs;
  std::string cursor;
  do {
    const Json page =
        api.get("/jobs", {{"q", call.text("text")},
                          {"user", call.text("--user")},
                          {"account", call.text("--account")},
                          {"partition", call.text("--partition")},
                          {"cluster", call.text("--cluster")},
                          {"name", call.text("--name")},
                          {"host", call.text("--host")},
                          {"switch", call.text("--switch")},
                          {"link", link},
                          {"state", call.text("--state")},
                          {"congestion", call.text("--congestion")},
                          {"from", since},
                          {"to", until},
                          {"sort", call.text("--sort")},
                          {"order", alphabetical == call.has("--reverse") ? "desc" : "asc"},
                          {"limit", std::to_string(std::min(limit - jobs.size(), kLargestPage))},
                          {"cursor", cursor}});
    std::ranges::copy(page["jobs"].items(), std::back_inserter(jobs));
    cursor = page["next"].text_or("");
  } while (!cursor.empty() && jobs.size() < limit);
  return Json::object({{"jobs", jobs}, {"truncated", !cursor.empty()}});
}

std::string describe_congestion(const Json& seconds) {
  if (seconds.is_null()) return "?";
  return seconds.number() > 0 ? describe_span(seconds.number()) : "-";
}

void print_jobs(const std::vector<Json>& jobs, double now) {
  Table table{{"JOB", "USER", "STATE", "STARTED", "RAN", "HOSTS", "SUFFERED", "CAUSED", "NAME"}};
  for (const Json& job : jobs) {
    const double start = job["start"].number();
    const auto attempt = job["attempt"].integer();
    table.add({job["id"].text() + (attempt > 0 ? fmt::format(" (attempt {})", attempt) : ""),
               job["user"].text_or("?"), job["state"].text(), local_time(start),
               describe_span((job["end"].is_null() ? now : job["end"].number()) - start),
               std::to_string(job["hosts"].items().size()),
               describe_congestion(job["suffered_seconds"]),
               describe_congestion(job["caused_seconds"]), job["name"].text_or("?")});
  }
  table.print();
}

int run_jobs(const Call& call) {
  Api api{call.server};
  const Json reply = fetch_jobs(api, call);
  if (call.json) {
    print_json(reply);
    return kFine;
  }
  if (call.csv) {
    print_csv(reply["jobs"]);
  } else if (reply["jobs"].items().empty()) {
    print_line("No job matches.");
  } else {
    print_jobs(reply["jobs"].items(), api.now());
  }
  if (reply["truncated"].flag()) warn("more jobs match; raise --limit");
  return kFine;
}

}  // namespace

Command jobs_command() {
  return {.name = "jobs",
          .summary = "Search the jobs, running and past",
          .details =
              "SUFFERED and CAUSED are how long a job was a victim and a culprit of "
              "congestion; ? means that it was not diagnosed. " +
              kTimeHelp,
          .examples = {"weft jobs --user ada --since yesterday",
                       "weft jobs --link leaf1/7 --since 2h", "weft jobs lammps --state running",
                       "weft jobs --congestion caused --sort caused --since 7d"},
          .options = {{"text", "TEXT", "An id, a user, an account or part of a name"},
                      {"--user", "USER", "Only this user's"},
                      {"--account", "ACCOUNT", "Only this account's"},
                      {"--partition", "NAME", "Only in this partition"},
                      {"--cluster", "NAME", "Only on this cluster"},
                      {"--name", "TEXT", "Only those whose name holds this"},
                      hostlist_option("--host", "Only those that ran on any of these hosts"),
                      {"--switch", "SWITCH", "Only those routed through it; a name or a GUID"},
                      {"--link", "NODE/PORT", "Only those routed over it, by either end"},
                      {"--state", "STATES", "Only in these states, such as failed,timeout"},
                      {.name = "--congestion",
                       .value = "PART",
                       .help = "Only those that had this part in congestion",
                       .choices = {"suffered", "caused", "any"}},
                      time_option("--since", "Leave out what ended before this"),
                      time_option("--until", "Leave out what began after this"),
                      {.name = "--sort",
                       .value = "KEY",
                       .help = "The latest or largest first; users and names from A to Z",
                       .fallback = "start",
                       .choices = {kJobSortNames.begin(), kJobSortNames.end()}},
                      {"--reverse", "", "The other way round"},
                      number_option("--limit", "At most so many", 50, 1, 100'000)},
          .run = run_jobs,
          .takes_csv = true};
}

}  // namespace weft::cli
