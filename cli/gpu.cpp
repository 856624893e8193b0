#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/api.h"
#include "cli/command.h"
#include "cli/gpu_shades.h"
#include "cli/history.h"
#include "cli/job_options.h"
#include "cli/terminal.h"

namespace weft::cli {
namespace {

std::string amount(const Json& value, std::string_view unit = "B") {
  return value.is_null() ? "-" : with_prefix(value.number(), unit);
}

std::string whole(const Json& value) {
  return value.is_null() ? "-" : fmt::format("{:.0f}", value.number());
}

std::string duration(const Json& seconds) {
  if (seconds.is_null()) return "-";
  const double value = seconds.number();
  return value < 1e-3 ? fmt::format("{:.1f} us", value * 1e6)
                      : fmt::format("{:.2f} ms", value * 1e3);
}

std::string place(const Json& site) {
  std::string function = site["function"].text_or("unknown");
  if (site["file"].is_null()) return function;
  const std::string file = site["file"].text();
  return fmt::format("{}:{}{}", file.substr(file.rfind('/') + 1), whole(site["line"]),
                     site["function"].is_null() ? "" : " in " + function);
}

/// A title and a table of at most `most` rows; nothing if there are no rows.
void print_section(std::string_view title, const std::vector<std::string>& headings,
                   const Json& list, std::size_t most,
                   std::vector<std::string> (*cells)(const Json& row)) {
  const std::vector<Json> rows = list.items();
  if (rows.empty()) return;
  print_line();
  print_line(title);
  Table table{headings};
  for (const Json& row : rows | std::views::take(most)) table.add(cells(row));
  table.print("  ");
  if (rows.size() > most)
    print_line(fmt::format("  and {} more; raise --limit", rows.size() - most));
}

void print_links(const Json& picture, std::size_t most) {
  std::map<std::string, std::vector<std::string>> near;
  for (const Json& link : picture["links"].items()) {
    const std::string path = link["path"].text();
    if (!path.starts_with("NV") && path != "PIX" && path != "PXB") continue;
    const std::string host = link["host"].is_null() ? "" : link["host"].text() + '/';
    near[host + link["a"].text()].push_back(fmt::format("{} ({})", link["b"].text(), path));
  }
  std::vector<Json> rows;
  rows.reserve(near.size());
  for (const auto& [gpu, others] : near) {
    rows.push_back(Json::object({{"gpu", gpu}, {"others", listed(others, 16)}}));
  }
  print_section(
      "NVLinks and shared PCIe switches", {"FROM", "TO"}, rows, most,
      [](const Json& row) { return std::vector{row["gpu"].text(), row["others"].text()}; });
}

void print_hardware(const Json& picture, std::size_t most) {
  std::vector<Json> counted = picture["devices"].items();
  std::erase_if(counted, [](const Json& device) {
    return device["nvlink_sent_bytes"].is_null() && device["pcie_sent_bytes"].is_null();
  });
  print_section("Each GPU's own counters",
                {"HOST", "GPU", "NVLINK OUT", "NVLINK IN", "ERRORS", "PCIE OUT", "PCIE IN",
                 "ERRORS", "MODEL"},
                counted, most, [](const Json& row) {
                  const std::string rough = row["pcie_basis"].text() == "estimated" ? "~" : "";
                  return std::vector{row["host"].text_or("-"),
                                     whole(row["gpu"]) + (row["shared"].flag() ? " (shared)" : ""),
                                     amount(row["nvlink_sent_bytes"]),
                                     amount(row["nvlink_received_bytes"]),
                                     whole(row["nvlink_errors"]),
                                     rough + amount(row["pcie_sent_bytes"]),
                                     rough + amount(row["pcie_received_bytes"]),
                                     whole(row["pcie_errors"]),
                                     row["model"].text_or("-")};
                });
  print_links(picture, most);
}

void print_picture(const Json& picture, MatrixStyle style, std::size_t most) {
  std::vector<std::string> sources;
  for (const Json& source : picture["sources"].items()) {
    sources.push_back(source["source"].text() + (source["simulated"].flag() ? " (simulated)" : "") +
                      (source["file"].is_null() ? "" : " (" + source["file"].text() + ")"));
  }
  print_line("From " + listed(sources));
  for (const Json& warning : picture["warnings"].items())
    print_line("WARNING: " + warning["message"].text());
  if (picture["incomplete"].flag()) print_line("Some traffic was left out for want of room.");
  print_matrix(picture, style);
  print_section(
      "Pairs, the most bytes first", {"FROM", "TO", "MECHANISM", "BYTES", "COUNT", "BASIS"},
      picture["edges"], most, [](const Json& row) {
        return std::vector{row["from"].text(),   row["to"].text(),    row["mechanism"].text(),
                           amount(row["bytes"]), whole(row["count"]), row["basis"].text()};
      });
  print_section(
      "Collectives by size",
      {"OPERATION", "MEAN SIZE", "CALLS", "RANKS", "ALGORITHM", "PROTOCOL", "TIME EACH"},
      picture["collectives"], most, [](const Json& row) {
        return std::vector{
            row["operation"].text(),       amount(row["bytes"].number() / row["count"].number()),
            whole(row["calls"]),           whole(row["ranks"]),
            row["algorithm"].text_or("-"), row["protocol"].text_or("-"),
            duration(row["seconds"])};
      });
  print_section("Transports", {"TRANSPORT", "CONNECTIONS"}, picture["transports"], most,
                [](const Json& row) {
                  return std::vector{row["transport"].text(), whole(row["connections"])};
                });
  print_section(
      "Runs of nccl-tests",
      {"OPERATION", "RANKS", "MEAN BUS BANDWIDTH", "LARGEST", "ITS TIME", "ITS BUS BANDWIDTH"},
      picture["benchmarks"], most, [](const Json& row) {
        const std::vector<Json> points = row["points"].items();
        const Json& last = points.at(points.size() - 1);
        return std::vector{row["operation"].text_or("-"),
                           whole(row["ranks"]),
                           amount(row["mean_bus_bytes_per_second"], "B/s"),
                           amount(last["bytes"]),
                           duration(last["seconds"]),
                           amount(last["bus_bytes_per_second"], "B/s")};
      });
  print_hardware(picture, most);
}

void print_origins(const Json& origins, std::size_t most) {
  if (origins["lines"].items().empty()) return print_line("No source line is known for that.");
  print_section("Source lines", {"BYTES", "COUNT", "MECHANISM", "BASIS", "LINE"}, origins["lines"],
                most, [](const Json& row) {
                  return std::vector{amount(row["bytes"]), whole(row["count"]),
                                     row["mechanism"].text(), row["basis"].text(),
                                     place(row["site"])};
                });
  print_section(
      "Data objects", {"BYTES", "ON", "SIZE", "ADDRESSES TOUCHED", "NAME", "ALLOCATED AT"},
      origins["objects"], most, [](const Json& row) {
        return std::vector{amount(row["bytes"]),   row["owner"].text(),      amount(row["size"]),
                           heat_map(row["cells"]), row["name"].text_or("-"), place(row["site"])};
      });
}

int show_origins(const Call& call, Api& api, const std::string& path) {
  const Json origins = api.get(path + "/origins", {{"cluster", call.text("--cluster")},
                                                   {"attempt", call.text("--attempt")},
                                                   {"sender", call.text("--sender")},
                                                   {"receiver", call.text("--receiver")},
                                                   {"mechanism", call.text("--mechanism")},
                                                   {"limit", "100000"}});
  if (call.json) {
    print_json(origins);
  } else if (call.csv) {
    print_csv(origins["lines"]);
  } else {
    print_origins(origins, call.number("--limit"));
  }
  return kFine;
}

int run_gpu(const Call& call) {
  const std::string job = call.text("job");
  if (job.empty()) throw Misuse("give a job's ID, or selftest");
  Api api{call.server};
  const std::string path = job_path(job) + "/gpu";
  if (call.has("--lines") || call.has("--sender") || call.has("--receiver")) {
    return show_origins(call, api, path);
  }
  const Json picture = api.get(path, {{"cluster", call.text("--cluster")},
                                      {"attempt", call.text("--attempt")},
                                      {"by", call.text("--by")},
                                      {"host", call.text("--host")},
                                      {"mechanism", call.text("--mechanism")}});
  if (call.json) {
    print_json(picture);
  } else if (call.csv) {
    print_csv(picture["edges"]);
  } else if (picture["sources"].items().empty()) {
    print_line(
        fmt::format("Nothing is known of job {}'s GPUs. Run it with NCCL_PROFILER_PLUGIN=weft, "
                    "or import a trace with `weft import --job`.",
                    job));
  } else {
    print_picture(picture, {call.has("--count"), call.text("--scale") == "log"},
                  call.number("--limit"));
  }
  return kFine;
}

}  // namespace

Command gpu_selftest_command();

Command gpu_command() {
  return {.name = "gpu",
          .summary = "A job's GPU traffic, from pairs of GPUs down to source lines",
          .details = "An END is as the table of pairs names it, such as n1/gpu0, or is a host.",
          .examples = {"weft gpu 4711", "weft gpu 4711 --host n1 --mechanism copy --count",
                       "weft gpu 4711 --sender n1/gpu0 --receiver n1/gpu1"},
          .options = {{.name = "job", .value = "ID", .help = "The job"},
                      cluster_option("--cluster", "Its cluster, where several have that id"),
                      attempt_option("--attempt", "How often it had been requeued"),
                      {.name = "--by",
                       .value = "END",
                       .help = "What the pairs are of",
                       .fallback = "gpu",
                       .choices = {"gpu", "host"}},
                      {"--host", "NAME", "Only this host's pairs and GPUs"},
                      {.name = "--mechanism",
                       .value = "KIND",
                       .help = "Only this kind of traffic",
                       .choices = {"nccl", "network", "copy", "unified_memory", "remote_access"}},
                      {"--count", "", "Fill the matrix with counts, not bytes"},
                      {.name = "--scale",
                       .value = "SCALE",
                       .help = "Of the matrix's shades",
                       .fallback = "log",
                       .choices = {"log", "linear"}},
                      {"--lines", "", "Show source lines and data objects"},
                      {"--sender", "END", "The same, for what this end sent"},
                      {"--receiver", "END", "The same, for what this end received"},
                      number_option("--limit", "The most rows of each table", 40, 1, 100'000)},
          .run = run_gpu,
          .takes_fabric = false,
          .takes_csv = true,
          .subcommands = {gpu_selftest_command()}};
}

}  // namespace weft::cli
