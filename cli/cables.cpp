#include <fmt/core.h>

#include <algorithm>

#include "cli/api.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "cli/times.h"

namespace weft::cli {
namespace {

std::string describe_end(const Json& end) {
  return fmt::format("{}/{}", end["name"].text(), end["port"].integer());
}

std::string describe_reasons(const Json& reasons) {
  std::string text;
  for (const std::string& reason : reasons.texts()) text += (text.empty() ? "" : "; ") + reason;
  return text;
}

int run_cables(const Common& common, const std::string& since) {
  Api api{common.server};
  std::vector<Json> cables;
  for (const Json& fabric : api.fabrics(common.fabric)) {
    const Json reply = api.get("/fabrics/" + fabric["name"].text() + "/cables",
                               {{"from", moment_parameter(since, api.now())}});
    for (const Json& cable : reply["cables"].items()) {
      cables.push_back(cable.with({{"fabric", fabric["name"]}}));
    }
  }
  std::ranges::stable_sort(cables, std::greater{},
                           [](const Json& cable) { return cable["score"].number(); });
  for (const Json& fabric : api.fabrics(common.fabric)) warn_if_stale(api, fabric["name"].text());
  if (common.json) {
    print_json(Json::object({{"cables", cables}}));
  } else if (common.csv) {
    print_csv(cables);
  } else if (cables.empty()) {
    print_line(fmt::format("No cable has shown a fault since {}.",
                           local_time(parse_moment(since, api.now()).value())));
  } else {
    Table table{{"SCORE", "FABRIC", "ONE END", "OTHER END", "LINK", "JOBS", "WHY"}};
    for (const Json& cable : cables) {
      table.add({fmt::format("{:.0f}", cable["score"].number()), cable["fabric"].text(),
                 describe_end(cable["a"]), describe_end(cable["b"]),
                 cable["up"].flag() ? "up" : "down", list_job_ids(cable["jobs"]),
                 describe_reasons(cable["reasons"])});
    }
    table.print();
  }
  return kFine;
}

}  // namespace

Command cables_command() {
  return {.name = "cables",
          .summary = "Cables ranked by need of replacement",
          .details = kTimeHelp,
          .examples = {"weft cables --since 30d"},
          .options = {time_option("--since", "Faults after this count; by default 7d")},
          .run =
              [](const Call& call) {
                return run_cables(call, call.has("--since") ? call.text("--since") : "7d");
              },
          .takes_csv = true};
}

}  // namespace weft::cli
