#include "cli/api.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "cli/times.h"

namespace weft::cli {
namespace {

int run_audit(const Call& call) {
  Api api{call.server};
  const Json reply = api.get("/audit", {{"from", moment_parameter(call.text("--since"), api.now())},
                                        {"to", moment_parameter(call.text("--until"), api.now())},
                                        {"limit", call.text("--limit")}});
  if (call.json) {
    print_json(reply);
    return kFine;
  }
  if (call.csv) {
    print_csv(reply["changes"]);
  } else if (reply["changes"].items().empty()) {
    print_line("No change is on record.");
  } else {
    Table table{{"TIME", "WHO", "VIA", "FROM", "CHANGE"}};
    for (const Json& change : reply["changes"].items()) {
      const std::string body = change["body"].is_null() ? "" : " " + change["body"].text();
      table.add({local_time(change["at"].number()), change["who"].text(), change["via"].text(),
                 change["address"].text(),
                 change["method"].text() + " " + change["path"].text() + body});
    }
    table.print();
  }
  if (reply["truncated"].flag()) warn("there are earlier changes; raise --limit or give --until");
  return kFine;
}

}  // namespace

Command audit_command() {
  return {.name = "audit",
          .summary = "Who changed labels, silences, thresholds and tokens, the latest first",
          .details = "It takes an admin's token. " + kTimeHelp,
          .examples = {"weft audit", "weft audit --since 7d --csv"},
          .options = {time_option("--since", "The earliest"), time_option("--until", "The latest"),
                      number_option("--limit", "The most to show", 100, 1, 10'000)},
          .run = run_audit,
          .takes_fabric = false,
          .takes_csv = true};
}

}  // namespace weft::cli
