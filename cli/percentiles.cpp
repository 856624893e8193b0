#include <fmt/core.h>

#include "cli/history.h"
#include "cli/terminal.h"

namespace weft::cli {
namespace {

void print_spread(const Json& reply) {
  const std::string metric = reply["metric"].text();
  print_line(fmt::format("{}; {}, {} read", describe_grounds(reply),
                         counted(reply["ports"].integer(), "port"),
                         describe_coverage(reply["coverage"])));
  Table table;
  for (const Json& row : reply["percentiles"].items()) {
    table.add({fmt::format("p{}", row["percent"].number()), describe_value(row["value"], metric)});
  }
  table.add({"peak", describe_value(reply["peak"], metric)});
  table.print();
}

int run_percentiles(const Call& call) {
  const Json reply = ask_history(call, "/percentiles", {{{"p", call.text("--percents")}}});
  if (call.json) {
    print_json(reply);
  } else if (call.csv) {
    print_csv(reply["percentiles"]);
  } else if (reply["peak"].is_null()) {
    print_line("There are no readings of that time.");
  } else {
    print_spread(reply);
  }
  return kFine;
}

}  // namespace

Command percentiles_command() {
  return {
      .name = "percentiles",
      .summary = "How a metric of single ports was spread over a range of time",
      .details = kHistoryHelp + " " + kTimeHelp,
      .examples = {"weft percentiles --tier 2 --since 7d",
                   "weft percentiles n17 --metric xmit_bytes --percents 50,99.9"},
      .options = history_options({{"--percents", "LIST", "Numbers from 0 to 100", "50,90,95,99"}}),
      .run = run_percentiles,
      .takes_csv = true};
}

}  // namespace weft::cli
