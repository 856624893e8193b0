#include "cli/events.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/api.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "cli/times.h"
#include "runtime/failure.h"

namespace weft::cli {

std::string describe_length(const Json& event) {
  if (event["ended"].is_null()) return "open";
  const double seconds = event["ended"].number() - event["at"].number();
  return seconds > 0 ? describe_span(seconds) : "-";
}

bool is_trouble(const Json& event) { return event["severity"].text() != "info"; }

namespace {

struct EventFilter {
  std::string since;
  std::string until;
  std::string kind;
  std::string host;
  int limit = 0;
};

int run_events(const Common& common, const EventFilter& filter) {
  Api api{common.server};
  if (!common.fabric.empty()) api.one_fabric(common.fabric);
  const double until = parse_moment(filter.until, api.now()).value_or(api.now());
  const double since =
      parse_moment(filter.since, api.now()).value_or(std::max(until - kOneDay, 0.0));
  if (since > until)
    throw Failure("--since is later than --until, or than now", "give an earlier time");
  const Json reply = api.get("/events", {{"from", fmt::format("{:.3f}", since)},
                                         {"to", moment_parameter(filter.until, api.now())},
                                         {"fabric", common.fabric},
                                         {"kind", filter.kind},
                                         {"host", filter.host},
                                         {"limit", std::to_string(filter.limit)}});
  if (common.json) {
    print_json(reply);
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
               event["severity"].text(), event["kind"].text(), event["message"].text()});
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
                  {"--host", "HOST", "Only what affected one host"},
                  number_option("--limit", "At most so many, the latest", 1000, 1, 10000)},
      .run = [](const Call& call) {
        return run_events(call, {call.text("--since"), call.text("--until"), call.text("--kind"),
                                 call.text("--host"), static_cast<int>(call.number("--limit"))});
      }};
}

}  // namespace weft::cli
