#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "cli/api.h"
#include "cli/command.h"
#include "cli/events.h"
#include "cli/hostlist.h"
#include "cli/terminal.h"
#include "cli/times.h"

namespace weft::cli {
namespace {

constexpr std::size_t kMostIncidents = 50;
constexpr std::size_t kMostPastEvents = 20;

constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kAdvice{{
    {"switch_down", "Check the switch's power and its management port."},
    {"link_down", "Check that the far end is on, then reseat the cable at both ends."},
    {"link_flapping",
     "Disable the port (ibportstate) until its cable is replaced; see weft impact."},
    {"link_degraded",
     "Reset the port (ibportstate) to retrain it; if that fails, replace the cable."},
    {"port_errors", "Reseat or clean the cable; weft cables ranks those to replace."},
    {"counter_saturated",
     "Run weft-collector with --reset-saturated, or clear it with perfquery -R."},
    {"device_unresponsive",
     "The link is up but the device is silent: check its driver and firmware."},
    {"subnet_manager_missing", "Start a subnet manager: no change is routed until one runs."},
    {"route_loop",
     "Read the subnet manager's log and make it sweep again; weft route shows a path."},
    {"route_dead_end",
     "Read the subnet manager's log and make it sweep again; weft route shows a path."},
    {"uplinks_uneven", "Look for missing or slow uplinks; weft diff compares with a baseline."},
}};

std::string verdict(const Json& report) {
  std::size_t critical = 0;
  std::size_t warnings = 0;
  for (const Json& incident : report["incidents"].items()) {
    if (is_trouble(incident) && !incident["silenced"].flag())
      ++(incident["severity"].text() == "critical" ? critical : warnings);
  }
  std::vector<std::string> parts;
  if (critical > 0) parts.push_back(counted(critical, "critical incident"));
  if (warnings > 0) parts.push_back(counted(warnings, "warning"));
  if (report["fabric"]["imported"].flag()) {
    return parts.empty() ? "imported, with no warnings" : listed(parts);
  }
  if (report["fabric"]["stale"].flag()) parts.insert(parts.begin(), "STALE DATA");
  return parts.empty() ? "healthy" : listed(parts);
}

std::string describe_sweep(const Json& fabric, double now) {
  if (fabric["imported"].flag()) return "none: the fabric was imported from files";
  const Json sweep = fabric["last_sweep"];
  if (sweep.is_null()) return "none yet; check that weft-collector runs";
  return fmt::format("{} ago: {} read in {}, {} failed{}",
                     describe_span(now - sweep["at"].number()),
                     counted(sweep["ports"].integer(), "port"),
                     describe_span(sweep["seconds"].number()), sweep["failed"].integer(),
                     fabric["stale"].flag() ? "; overdue, check that weft-collector runs" : "");
}

void print_freshness(const Json& fabric, double now) {
  const auto ago = [&](const Json& time) { return describe_span(now - time.number()) + " ago"; };
  const Json routes = fabric["routes"];
  const Json manager = fabric["subnet_manager"];
  Table table;
  table.add({"Sweep", describe_sweep(fabric, now)});
  table.add({"Topology", (fabric["imported"].flag() ? "imported " : "discovered ") +
                             ago(fabric["discovered"])});
  const Json oldest = routes["oldest_read"];
  table.add({"Routes", fmt::format("{} of {}{}", routes["tables"].integer(),
                                   counted(routes["switches"].integer(), "table"),
                                   oldest.is_null() ? "" : ", the oldest read " + ago(oldest))});
  if (!manager.is_null()) {
    table.add({"Manager", fmt::format("{}, LID {}", manager["name"].text_or(manager["guid"].text()),
                                      manager["lid"].integer())});
  }
  table.print("  ");
}

void print_incidents(std::vector<Json> incidents, double since, double now) {
  const auto silenced =
      std::erase_if(incidents, [](const Json& open) { return open["silenced"].flag(); });
  if (silenced > 0)
    print_line(fmt::format("  Silenced  {}; see weft silence", counted(silenced, "incident")));
  if (incidents.empty()) return;
  Table table{{"", "SEVERITY", "FOR", "KIND", "HOSTS", "WHAT"}};
  std::set<std::string, std::less<>> kinds;
  for (std::size_t i = 0; i < incidents.size(); ++i) {
    const Json& incident = incidents[i];
    if (is_trouble(incident)) kinds.insert(incident["kind"].text());
    if (i >= kMostIncidents) continue;
    const double began = incident["at"].number();
    const char* mark = !incident["acknowledged"].is_null() ? "seen" : began >= since ? "new" : "";
    table.add({mark, incident["severity"].text(), describe_span(now - began),
               incident["kind"].text(), brief_hostlist(incident["hosts"].texts()),
               incident["message"].text()});
  }
  print_line();
  print_line("  Open now");
  table.print("    ");
  if (incidents.size() > kMostIncidents) {
    print_line(
        fmt::format("    and {} more; --json has them all", incidents.size() - kMostIncidents));
  }
  if (kinds.empty()) return;
  Table advice;
  for (const auto& [kind, remedy] : kAdvice) {
    if (kinds.contains(kind)) advice.add({std::string{kind}, std::string{remedy}});
  }
  print_line();
  print_line("  What to do");
  advice.print("    ");
}

void print_past(const Json& report, double since) {
  print_line();
  if (report["new"].is_null()) return print_line("  Past events cannot be read.");
  std::vector<Json> past = report["new"].items();
  const bool any_new = !past.empty();
  std::erase_if(
      past, [](const Json& event) { return event["ended"].is_null() || event["silenced"].flag(); });
  if (past.empty()) {
    return print_line(
        fmt::format("  Nothing {}is new since {}.", any_new ? "else " : "", local_time(since)));
  }
  // A night of reboots must not push the faults off the page.
  std::ranges::stable_partition(past, is_trouble);
  const std::size_t left_out = past.size() - std::min(past.size(), kMostPastEvents);
  past.resize(past.size() - left_out);
  std::ranges::stable_sort(past, std::greater{},
                           [](const Json& event) { return event["at"].number(); });
  Table table{{"BEGAN", "LASTED", "SEVERITY", "KIND", "WHAT"}};
  for (const Json& event : past) {
    table.add({local_time(event["at"].number()), describe_length(event), event["severity"].text(),
               event["kind"].text(), event["message"].text()});
  }
  print_line(fmt::format("  New since {}, and over", local_time(since)));
  table.print("    ");
  if (left_out > 0) {
    print_line(fmt::format("    and {}{} more; see weft events",
                           report["truncated"].flag() ? "over " : "", left_out));
  }
}

/// The open incidents come from weftd's memory, so they are reported while its database is down.
Json fetch_report(Api& api, const std::string& fabric, double since) {
  const Json health = api.get("/fabrics/" + fabric + "/health");
  try {
    const Json reply =
        api.get("/events",
                {{"fabric", fabric}, {"from", fmt::format("{:.3f}", since)}, {"limit", "10000"}});
    std::vector<Json> events = reply["events"].items();
    std::erase_if(events, [&](const Json& event) { return event["at"].number() < since; });
    return health.with({{"new", events}, {"truncated", reply["truncated"]}});
  } catch (const Refusal& refusal) {
    if (refusal.status() != 503) throw;
    return health.with({{"new", Json()}, {"truncated", false}});
  }
}

int run_health(const Common& common, const std::string& since) {
  Api api{common.server};
  const double start = since.empty() ? api.now() - kOneDay : parse_moment(since, api.now()).value();
  std::vector<Json> reports;
  for (const Json& fabric : api.fabrics(common.fabric)) {
    reports.push_back(fetch_report(api, fabric["name"].text(), start));
  }
  if (common.csv) {
    std::vector<Json> open;
    for (const Json& report : reports)
      std::ranges::copy(report["incidents"].items(), std::back_inserter(open));
    print_csv(open);
    return kFine;
  }
  const Json database = api.status()["database"];
  if (common.json) {
    print_json(Json::object(
        {{"at", api.now()}, {"since", start}, {"database", database}, {"fabrics", reports}}));
    return kFine;
  }
  if (!database["ok"].flag()) {
    print_line("weftd cannot store anything: " + database["error"].text_or("its database is down"));
    print_line();
  }
  for (const Json& report : reports) {
    if (&report != reports.data()) print_line();
    print_line(fmt::format("{}: {}", report["fabric"]["name"].text(), verdict(report)));
    print_freshness(report["fabric"], api.now());
    print_incidents(report["incidents"].items(), start, api.now());
    print_past(report, start);
  }
  return kFine;
}

}  // namespace

Command health_command() {
  return {.name = "health",
          .summary = "What is wrong, what is new, and how fresh the data is",
          .details = kTimeHelp,
          .examples = {"weft health", "weft health --since 2h"},
          .options = {time_option("--since", "What began after this is new; by default 24h")},
          .run = [](const Call& call) { return run_health(call, call.text("--since")); },
          .takes_csv = true};
}

}  // namespace weft::cli
