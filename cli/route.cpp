#include <fmt/core.h>

#include "cli/command.h"
#include "cli/lookup.h"
#include "cli/terminal.h"
#include "cli/times.h"

namespace weft::cli {
namespace {

std::string port_parameter(const Place& place) {
  return place.port ? std::to_string(*place.port) : "";
}

Json fetch_hop(Api& api, const Inventory& inventory, PortId id) {
  const Json port = api.get(fmt::format("/fabrics/{}/ports/{}", inventory.fabric, to_string(id)));
  const auto copy = [&](std::string_view field) { return std::pair{field, port[field]}; };
  const Json peer = port["peer"].with({{"name", inventory.name_of(port_from(port["peer"]).guid)}});
  return Json::object({copy("guid"),
                       copy("port"),
                       copy("name"),
                       {"peer", peer},
                       copy("lanes"),
                       copy("speed"),
                       copy("utilization"),
                       copy("stall"),
                       copy("stall_estimated"),
                       copy("jobs")});
}

/// One direction may be broken while the other works, so a missing route is a result.
Json fetch_path(Api& api, const Inventory& inventory, const Place& from, const Place& to) {
  const Json path = Json::object({{"from", inventory.name_of(from.guid)},
                                  {"to", inventory.name_of(to.guid)},
                                  {"hops", std::vector<Json>{}},
                                  {"read_at", Json()},
                                  {"error", Json()}});
  try {
    const Json route =
        api.get("/fabrics/" + inventory.fabric + "/route", {{"from", to_string(from.guid)},
                                                            {"from_port", port_parameter(from)},
                                                            {"to", to_string(to.guid)},
                                                            {"to_port", port_parameter(to)}});
    std::vector<Json> hops;
    for (const Json& hop : route["hops"].items())
      hops.push_back(fetch_hop(api, inventory, port_from(hop)));
    return path.with({{"hops", hops}, {"read_at", route["read_at"]}});
  } catch (const Refusal& refusal) {
    if (refusal.status() != 404) throw;
    return path.with({{"error", refusal.what()}});
  }
}

std::string percent(const Json& fraction, bool estimated = false) {
  if (fraction.is_null()) return "-";
  return fmt::format("{}{:.0f}%", estimated ? "~" : "", fraction.number() * 100);
}

void print_path(const Inventory& inventory, const Json& path, double now) {
  const std::string title = fmt::format("{} to {}", path["from"].text(), path["to"].text());
  if (!path["error"].is_null()) return print_line(title + ": " + path["error"].text());
  const std::vector<Json> hops = path["hops"].items();
  const Json read = path["read_at"];
  print_line(fmt::format(
      "{}: {}{}", title, counted(hops.size(), "hop"),
      read.is_null() ? ""
                     : fmt::format(", by tables read {} ago", describe_span(now - read.number()))));
  if (hops.empty()) return;
  Table table{{"LEAVES BY", "ARRIVES AT", "RATE", "LOAD", "STALL", "JOBS"}};
  for (const Json& hop : hops) {
    table.add({inventory.name_of(port_from(hop)), inventory.name_of(port_from(hop["peer"])),
               describe(rate_from(hop)), percent(hop["utilization"]),
               percent(hop["stall"], hop["stall_estimated"].flag()), list_job_ids(hop["jobs"])});
  }
  table.print("  ");
}

int run_route(const Common& common, const std::string& from, const std::string& to) {
  Api api{common.server};
  const std::vector<Inventory> inventories = fetch_inventories(api, common.fabric);
  const Inventory& inventory = fabric_with(inventories, {from, to});
  const Place a = find_place(inventory, from, Rails::kFirst);
  const Place b = find_place(inventory, to, Rails::kFirst);
  const Json out = fetch_path(api, inventory, a, b);
  const Json back = fetch_path(api, inventory, b, a);
  if (common.json) {
    print_json(Json::object({{"fabric", inventory.fabric}, {"forward", out}, {"reverse", back}}));
  } else if (common.csv) {
    std::vector<Json> hops;
    for (const Json& hop : out["hops"].items())
      hops.push_back(hop.with({{"direction", "forward"}}));
    for (const Json& hop : back["hops"].items())
      hops.push_back(hop.with({{"direction", "reverse"}}));
    print_csv(hops);
  } else {
    print_path(inventory, out, api.now());
    print_line();
    print_path(inventory, back, api.now());
  }
  warn_if_stale(api, inventory.fabric);
  return out["error"].is_null() && back["error"].is_null() ? kFine : kNotFine;
}

}  // namespace

Command route_command() {
  return {
      .name = "route",
      .summary = "The path between two nodes, both ways, with each hop's load",
      .details = kNodeHelp +
                 "\nA host stands for its first rail. The exit status is 1 if a route is missing.",
      .examples = {"weft route n1 n17", "weft route 'n1 mlx5_3' store1/2"},
      .options = {{.name = "from", .value = "NODE", .help = "A node or a port", .required = true},
                  {.name = "to", .value = "NODE", .help = "Another", .required = true}},
      .run = [](const Call& call) { return run_route(call, call.text("from"), call.text("to")); },
      .takes_csv = true};
}

}  // namespace weft::cli
