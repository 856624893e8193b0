#include <fmt/core.h>

#include "cli/history.h"
#include "cli/terminal.h"

namespace weft::cli {
namespace {

void print_ranking(const Json& reply) {
  const std::string metric = reply["metric"].text();
  const char* unit = metric.ends_with("_bytes_per_second") ? "B" : "";
  print_line(describe_grounds(reply));
  Table table{{"NAME", "GUID", "MEAN", "PORT PEAK", "TOTAL", "READ"}};
  for (const Json& row : reply["top"].items()) {
    const std::string port = row["port"].is_null() ? "" : fmt::format("/{}", row["port"].integer());
    table.add({row["name"].text() + port, row["guid"].text_or("-"),
               describe_value(row["mean"], metric), describe_value(row["peak"], metric),
               row["total"].is_null() ? "-" : with_prefix(row["total"].number(), unit),
               describe_coverage(row["coverage"])});
  }
  table.print();
}

int run_busiest(const Call& call) {
  const Json reply = ask_history(call, "/top",
                                 {{{"by", call.text("--by")},
                                   {"group", call.text("--group")},
                                   {"limit", call.text("--limit")}}});
  if (call.json) {
    print_json(reply);
  } else if (call.csv) {
    print_csv(reply["top"]);
  } else if (reply["top"].items().empty()) {
    print_line("There are no readings of that time.");
  } else {
    print_ranking(reply);
  }
  return kFine;
}

}  // namespace

Command busiest_command() {
  return {
      .name = "busiest",
      .summary = "The ports, hosts or switches with the highest metric over a range of time",
      .details = kHistoryHelp + " " + kTimeHelp,
      .examples = {"weft busiest --metric stall --by peak --since 7d",
                   "weft busiest --metric xmit_bytes --group host --since yesterday --until today",
                   "weft busiest --metric errors --since 30d --limit 50 --csv"},
      .options = history_options({{.name = "--by",
                                   .value = "WHAT",
                                   .help = "What to rank by",
                                   .fallback = "mean",
                                   .choices = {"mean", "peak"}},
                                  {.name = "--group",
                                   .value = "WHAT",
                                   .help = "What to rank",
                                   .fallback = "port",
                                   .choices = {"port", "host", "switch"}},
                                  number_option("--limit", "How many", 10, 1, 10'000)}),
      .run = run_busiest,
      .takes_csv = true};
}

}  // namespace weft::cli
