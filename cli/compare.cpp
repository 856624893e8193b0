#include <array>

#include "cli/figures.h"
#include "cli/job_options.h"
#include "cli/terminal.h"
#include "cli/times.h"

namespace weft::cli {
namespace {

void print_side_by_side(const Json& a, const Json& b) {
  struct Measure {
    const char* name;
    const char* title;
    std::string (*format)(const Json&);
  };
  constexpr std::array<Measure, 12> kMeasures{{{"seconds", "Ran for", as_span},
                                               {"lost_seconds", "Lost to the network", as_span},
                                               {"slowdown", "  of its time", as_percent},
                                               {"mpi_fraction", "Time in MPI", as_percent},
                                               {"hosts", "Hosts", as_count},
                                               {"leaves", "Leaf switches", as_count},
                                               {"ranks", "Ranks", as_count},
                                               {"mpi_bytes", "Sent by MPI", as_bytes},
                                               {"message_bytes", "Mean message", as_bytes},
                                               {"fabric_bytes", "Sent by its adapters", as_bytes},
                                               {"faults", "Faults on its paths", as_count},
                                               {"reroutes", "Reroutes", as_count}}};
  Table table{{"Job", a["id"].text(), b["id"].text()}};
  table.add({"Name", a["name"].text_or("-"), b["name"].text_or("-")});
  table.add({"Started", local_time(a["start"].number()), local_time(b["start"].number())});
  table.add({"State", a["state"].text(), b["state"].text()});
  table.add({"Verdict", a["verdict"].text(), b["verdict"].text()});
  for (const auto [name, title, format] : kMeasures) {
    const Json first = a["measures"][name];
    const Json second = b["measures"][name];
    if (!first.is_null() || !second.is_null()) table.add({title, format(first), format(second)});
  }
  table.print("  ");
}

Json measured(const Json& report) {
  return Json::object({{"id", report["id"]},
                       {"name", report["name"]},
                       {"verdict", report["verdict"]},
                       {"measures", report["measures"]}});
}

int run_compare(const Call& call) {
  Api api{call.server};
  const std::string cluster = call.text("--cluster");
  const Json comparison =
      api.get(job_path(call.text("a")) + "/compare",
              {{"cluster", cluster},
               {"attempt", call.text("--attempt-a")},
               {"with", call.text("b")},
               {"with_cluster", call.has("--cluster-b") ? call.text("--cluster-b") : cluster},
               {"with_attempt", call.text("--attempt-b")}});
  if (call.json) {
    print_json(comparison);
    return kFine;
  }
  if (call.csv) {
    print_csv(std::vector<Json>({measured(comparison["a"]), measured(comparison["b"])}));
    return kFine;
  }
  print_side_by_side(comparison["a"], comparison["b"]);
  print_line();
  print_paragraph("In short", comparison["summary"].text());
  std::string_view label = "Why";
  for (const Json& reason : comparison["reasons"].items()) {
    print_paragraph(std::exchange(label, ""), reason["message"].text());
  }
  return kFine;
}

}  // namespace

Command compare_command() {
  return {.name = "compare",
          .summary = "Why two runs took different times",
          .examples = {"weft compare 48213 48235", "weft compare 48213 48213 --attempt-a 0"},
          .options = {job_argument("a", "One job"), job_argument("b", "The other"),
                      cluster_option("--cluster", "Their cluster"),
                      cluster_option("--cluster-b", "The second's, if it is another"),
                      attempt_option("--attempt-a", "How often the first had been requeued"),
                      attempt_option("--attempt-b", "The same for the second")},
          .run = run_compare,
          .takes_fabric = false,
          .takes_csv = true};
}

}  // namespace weft::cli
