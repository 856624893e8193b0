#include "cli/events.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/api.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "cli/times.h"
#include "model/hostlist.h"
#include "runtime/failure.h"

namespace weft::cli {

std::string describe_length(const Json& event) {
  if (event["ended"].is_null()) return "open";
  const double seconds = event["ended"].number() - event["at"].number();
  return seconds > 0 ? describe_span(seconds) : "-";
}

bool is_trouble(const Json& event) { return event["severity"].text() != "info"; }

namespace {

/// The latest first. The API takes one host at a time.
Json fetch_events(Api& api, const Call& call, double since) {
  const auto limit = static_cast<std::size_t>(call.number("--limit"));
  std::map<std::pair<double, std::string>, Json, std::greater<>> found;
  bool truncated = false;
  for (const std::string& host :
       call.has("--host") ? expand_hostlist(call.text("--host")) : std::vector<std::string>{""}) {
    const Json reply =
        api.get("/events", {{"from", fmt::format("{:.3f}", since)},
                            {"to", moment_parameter(call.text("--until"), api.now())},
                            {"fabric", call.fabric},
                            {"kind", call.text("--kind")},
                            {"host", host},
                            {"limit", call.text("--limit")}});
    truncated = truncated || reply["truncated"].flag();
    for (const Json& event : reply["events"].items())
      found[{event["at"].number(), event["id"].text() + event["fabric"].text()}] = event;
  }
  std::vector<Json> events;
  for (const auto& [order, event] : found) {
    if (events.size() < limit) events.push_back(event);
  }
  return Json::object({{"events", events}, {"truncated", truncated || found.size() > limit}});
}

int run_events(const Call& call) {
  Api api{call.server};
  if (!call.fabric.empty()) api.one_fabric(call.fabric);
  const double until = parse_moment(call.text("--until"), api.now()).value_or(api.now());
  const double since =
      parse_moment(call.text("--since"), api.now()).value_or(std::max(until - kOneDay, 0.0));
  if (since > until)
    throw Failure("--since is later than --until, or than now", "give an earlier time");
  const Json reply = fetch_events(api, call, since);
  if (call.json || call.csv) {
    call.json ? print_json(reply) : print_csv(reply["events"]);
    return kFine;
  }
  std::vector<Json> events = reply["events"].items();
  if (events.empty()) {
    print_line(fmt::format("No event since {} matches.", local_time(since)));
    return kFine;
  }
  std::ranges::reverse(events);
  Table table{{"BEGAN", "LASTED", "FABRIC", "SEVERITY", "KIND", "WHAT"}};
  for (const Json& event : events) {
    table.add({local_time(event["at"].number()), describe_length(event), event["fabric"].text(),
               event["severity"].text(), event["kind"].text(),
               event["message"].text() + (event["silenced"].flag() ? " (silenced)" : "")});
  }
  table.print();
  if (reply["truncated"].flag()) warn("earlier events are left out; raise --limit");
  return kFine;
}

}  // namespace

Command events_command() {
  return {
      .name = "events",
      .summary = "The log of events and incidents",
      .details = kTimeHelp,
      .examples = {"weft events --since 7d --kind link_down", "weft events --host n17"},
      .options = {time_option("--since",
                              "Leave out what ended before this; by default a day before --until"),
                  time_option("--until", "Leave out what began after this"),
                  {"--kind", "KIND", "Only one kind, such as link_down"},
                  hostlist_option("--host", "Only what affected these hosts"),
                  number_option("--limit", "At most so many, the latest", 1000, 1, 10000)},
      .run = run_events,
      .takes_csv = true};
}

}  // namespace weft::cli
