#include <fmt/core.h>

#include "cli/command.h"
#include "cli/hostlist.h"
#include "cli/lookup.h"
#include "cli/terminal.h"

namespace weft::cli {
namespace {

std::string describe_target(const Inventory& inventory, const Place& place) {
  if (place.chassis) return inventory.chassis.at(place.guid);
  if (!place.port) return inventory.name_of(place.guid);
  const PortId near{place.guid, *place.port};
  for (const auto& [a, b, rate] : inventory.links) {
    if (a != near && b != near) continue;
    return fmt::format("the cable from {} to {}", inventory.name_of(near),
                       inventory.name_of(a == near ? b : a));
  }
  return inventory.name_of(near);
}

void print_impact(const std::string& target, const Json& impact) {
  Table hosts;
  bool hurts = false;
  for (const auto& [field, effect] : {std::pair{"cut_off", "cut off"},
                                      {"lose_rail", "take a rail from"},
                                      {"lose_bandwidth", "take bandwidth from"}}) {
    const std::vector<std::string> names = impact[field].texts();
    if (names.empty()) continue;
    hosts.add({effect, counted(names.size(), "host"), compress_hostlist(names)});
    hurts = true;
  }
  print_line(fmt::format("Pulling {} would{}", target, hurts ? "" : " hurt no known host."));
  hosts.print("  ");
  print_line();
  const std::vector<Json> jobs = impact["jobs"].items();
  if (jobs.empty()) return print_line("No running job would be hurt.");
  Table table{{"JOB", "USER", "EFFECT", "NAME"}};
  for (const Json& job : jobs) {
    table.add({job["id"].text(), job["user"].text_or("-"), job["effect"].text(),
               job["name"].text_or("-")});
  }
  table.print();
}

int run_impact(const Common& common, const std::string& target) {
  Api api{common.server};
  const std::vector<Inventory> inventories = fetch_inventories(api, common.fabric);
  const Inventory& inventory = fabric_with(inventories, {target});
  const Place place = find_place(inventory, target, Rails::kAmbiguous);
  const Json impact = api.get("/fabrics/" + inventory.fabric + "/impact",
                              {{place.chassis ? "chassis" : "guid", to_string(place.guid)},
                               {"port", place.port ? std::to_string(*place.port) : ""}});
  if (common.json) {
    print_json(impact.with(
        {{"fabric", inventory.fabric}, {"guid", to_string(place.guid)}, {"port", place.port}}));
  } else if (common.csv) {
    std::vector<Json> rows;
    for (const char* effect : {"cut_off", "lose_rail", "lose_bandwidth"}) {
      for (const Json& host : impact[effect].items())
        rows.push_back(Json::object({{"effect", effect}, {"host", host}}));
    }
    std::ranges::copy(impact["jobs"].items(), std::back_inserter(rows));
    print_csv(rows);
  } else {
    print_impact(describe_target(inventory, place), impact);
  }
  warn_if_stale(api, inventory.fabric);
  return kFine;
}

}  // namespace

Command impact_command() {
  return {.name = "impact",
          .summary = "The hosts and jobs that pulling a switch or a cable would hurt",
          .details = kNodeHelp,
          .examples = {"weft impact leaf3", "weft impact leaf3/17"},
          .options = {{.name = "target",
                       .value = "NODE",
                       .help = "A node, a director or a port",
                       .required = true}},
          .run = [](const Call& call) { return run_impact(call, call.text("target")); },
          .takes_csv = true};
}

}  // namespace weft::cli
