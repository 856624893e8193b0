#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/history.h"
#include "cli/terminal.h"
#include "cli/times.h"

namespace weft::cli {
namespace {

std::vector<Json> rows_of(const Json& reply) {
  const std::vector<Json> peaks = reply["peaks"].items();
  const std::vector<Json> coverage = reply["coverage"].items();
  std::vector<Json> rows;
  for (const Json& point : reply["points"].items()) {
    const std::vector<Json> pair = point.items();
    rows.push_back(Json::object({{"time", pair.at(0)},
                                 {"value", pair.at(1)},
                                 {"peak", peaks.at(rows.size())},
                                 {"coverage", coverage.at(rows.size())}}));
  }
  return rows;
}

void print_chart(const Json& reply, const std::vector<Json>& rows) {
  constexpr double kWidth = 30;
  const auto value_of = [](const Json& row) {
    return row["value"].is_null() ? 0 : row["value"].number();
  };
  const std::string metric = reply["metric"].text();
  const double highest = value_of(std::ranges::max(rows, {}, value_of));
  print_line(fmt::format("{}; {}, a step of {}", describe_grounds(reply),
                         counted(reply["ports"].integer(), "port"),
                         describe_span(reply["step"].number())));
  Table table{{"UNTIL", "MEAN", "PORT PEAK", "READ", ""}};
  for (const Json& row : rows) {
    table.add({local_time(row["time"].number()), describe_value(row["value"], metric),
               describe_value(row["peak"], metric), describe_coverage(row["coverage"]),
               std::string(highest > 0 ? std::lround(value_of(row) / highest * kWidth) : 0, '#')});
  }
  table.print();
}

int run_series(const Call& call) {
  const bool to_be_read = !call.json && !call.csv && !call.has("--step");
  const Json reply = ask_history(
      call, "/series", {{{"step", call.text("--step")}, {"points", to_be_read ? "40" : ""}}});
  const std::vector<Json> rows = rows_of(reply);
  if (call.json) {
    print_json(reply);
  } else if (call.csv) {
    print_csv(rows);
  } else if (rows.empty()) {
    print_line("There are no readings of that time.");
  } else {
    print_chart(reply, rows);
  }
  return kFine;
}

}  // namespace

Command series_command() {
  return {.name = "series",
          .summary = "A metric over time, for a port, host, switch, tier, job or fabric",
          .details = kHistoryHelp + " Rates of several ports are added, and fractions averaged. " +
                     kTimeHelp,
          .examples = {"weft series leaf3/17 --metric stall --since 2h",
                       "weft series --job 4711 --metric xmit_bytes",
                       "weft series --tier 2 --since 30d --step 1h --csv"},
          .options = history_options(
              {{"--step", "DURATION", "Such as 10s or 1h; by default one that fits"}}),
          .run = run_series,
          .takes_csv = true};
}

}  // namespace weft::cli
