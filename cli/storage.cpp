#include <fmt/core.h>

#include <algorithm>

#include "cli/figures.h"
#include "cli/history.h"
#include "cli/terminal.h"
#include "cli/times.h"

namespace weft::cli {
namespace {

void print_use(const Json& reply) {
  Table table{{"TIER", "USED", "SINCE", "KEEP", "BUDGET"}};
  for (const Json& tier : reply["tiers"].items()) {
    table.add({tier["name"].text(), as_bytes(tier["bytes"]),
               tier["oldest"].is_null() ? "-" : local_time(tier["oldest"].number()),
               describe_span(tier["keep_seconds"].number()), as_bytes(tier["budget_bytes"])});
  }
  table.print();
  std::vector<std::string> largest;
  for (const Json& other : reply["tables"].items()) {
    largest.push_back(fmt::format("{} {}", other["name"].text(), as_bytes(other["bytes"])));
  }
  print_line(fmt::format("The database takes {}. In no tier: {}.",
                         as_bytes(reply["database_bytes"]), listed(largest, 3)));
}

void print_forecast(const Json& reply) {
  const Json basis = reply["forecast_for"];
  if (basis.is_null())
    return print_line("No fabric is being swept. For a forecast, give --hosts or --ports.");
  print_line(
      fmt::format("Forecast for {}, swept every {}:", counted(basis["ports"].integer(), "port"),
                  describe_span(basis["interval"].number())));
  Table table{{"TIER", "A DAY", "WHEN FULL", "HOLDS", "GOING BY"}};
  for (const Json& tier : reply["tiers"].items()) {
    const Json forecast = tier["forecast"];
    if (forecast.is_null()) {
      table.add({tier["name"].text(), "-", "-", "-", "nothing yet"});
      continue;
    }
    table.add({tier["name"].text(), as_bytes(forecast["bytes_per_day"]),
               as_bytes(forecast["bytes"]), describe_span(forecast["seconds"].number()),
               forecast["measured"].flag() ? "this database" : "usual figures"});
  }
  table.print();
}

void print_corrupt(const std::vector<Json>& blocks) {
  print_line("Corrupt blocks, each some ports' minute or hour:");
  Table table{{"FABRIC", "TIER", "FROM", "SHARD", "FOUND", "CAUSE"}};
  for (const Json& block : blocks) {
    table.add({block["fabric"].text(), block["tier"].text(), local_time(block["at"].number()),
               std::to_string(block["shard"].integer()), local_time(block["found"].number()),
               block["cause"].text()});
  }
  table.print();
}

int run_storage(const Call& call) {
  const Json reply = Api{call.server}.get("/storage", {{"fabric", call.fabric},
                                                       {"hosts", call.text("--hosts")},
                                                       {"ports", call.text("--ports")},
                                                       {"interval", call.text("--interval")}});
  if (call.json) {
    print_json(reply);
  } else if (call.csv) {
    print_csv(reply["tiers"]);
  } else {
    print_use(reply);
    print_line();
    print_forecast(reply);
    if (const auto corrupt = reply["corrupt_blocks"].items(); !corrupt.empty()) {
      print_line();
      print_corrupt(corrupt);
    }
  }
  return kFine;
}

}  // namespace

Command storage_command() {
  return {
      .name = "storage",
      .summary = "Disk use by tier, and what it will come to",
      .details = "The forecast is for the fabrics as they are, unless the options say otherwise.",
      .examples = {"weft storage", "weft storage --hosts 4096 --interval 5s"},
      .options = {{"--hosts", "N", "Forecast for a fat tree of this many hosts, at 6 ports each"},
                  {.name = "--ports",
                   .value = "N",
                   .help = "Forecast for this many ports",
                   .excludes = "--hosts"},
                  {"--interval", "DURATION", "Forecast for sweeps this far apart"}},
      .run = run_storage,
      .takes_csv = true};
}

}  // namespace weft::cli
