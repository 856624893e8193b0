#include <fmt/format.h>

#include <array>

#include "cli/figures.h"
#include "cli/hostlist.h"
#include "cli/job_options.h"
#include "cli/terminal.h"
#include "cli/times.h"

namespace weft::cli {
namespace {

/// `48213 (cp2k-water, chem-md)`.
std::string describe_job(const Json& job) {
  std::vector<std::string> known;
  for (const char* field : {"name", "user"}) {
    if (!job[field].is_null()) known.push_back(job[field].text());
  }
  return job["id"].text() + (known.empty() ? "" : " (" + listed(known) + ")");
}

/// Leaves out the date where it is `day`.
std::string clock_time(const Json& time, const std::string& day) {
  if (time.is_null()) return "now";
  const std::string text = local_time(time.number());
  return text.starts_with(day) ? text.substr(day.size()) : text;
}

void print_heading(const Json& report, const std::string& day) {
  const Json measures = report["measures"];
  const std::string cluster = report["cluster"].text();
  const std::int64_t attempt = report["attempt"].integer();
  print_line(fmt::format("Job {}{}{}: {}{}", describe_job(report),
                         cluster.empty() ? "" : " on " + cluster,
                         attempt == 0 ? "" : fmt::format(", attempt {}", attempt),
                         report["state"].text(), report["simulated"].flag() ? ", simulated" : ""));
  std::string facts = fmt::format("{} to {} ({})", local_time(report["start"].number()),
                                  clock_time(report["end"], day), as_span(measures["seconds"]));
  const auto add_count = [&](const char* name, const char* joint, const char* one,
                             const char* many) {
    if (measures[name].is_null()) return;
    facts += joint + counted(static_cast<std::size_t>(measures[name].number()), one, many);
  };
  add_count("hosts", ", ", "host", "hosts");
  add_count("leaves", " under ", "leaf switch", "leaf switches");
  add_count("ranks", ", ", "rank", "ranks");
  print_paragraph("Ran", facts);
  const Json in_mpi = report["mpi_fraction"];
  print_paragraph("Known",
                  fmt::format("{} of its time was diagnosed; {}", as_percent(report["coverage"]),
                              in_mpi.is_null() ? "its time in MPI is not known"
                                               : "it spent " + as_percent(in_mpi) + " in MPI"));
}

void print_culprits(const std::vector<Json>& culprits, bool all) {
  constexpr std::size_t kMostShown = 3;
  for (std::size_t i = 0; i < culprits.size() && (all || i < kMostShown); ++i) {
    const Json& culprit = culprits[i];
    const Json alike = culprit["indistinguishable"];
    print_paragraph(
        i == 0 ? "Culprits" : "",
        fmt::format(
            "{}: {} of the harm, {}{}", describe_job(culprit), as_percent(culprit["share"]),
            culprit["basis"].text(),
            alike.items().empty() ? "" : "; it cannot be told from " + list_job_ids(alike)));
  }
}

void print_evidence(const Json& report, const std::string& day, bool all) {
  struct Section {
    std::string_view kind;
    std::string_view label;
    std::size_t most_shown;
  };
  constexpr std::array<Section, 4> kSections{{{"suffered", "Suffered", 2},
                                              {"caused", "Caused", 1},
                                              {"fault", "Faults", 2},
                                              {"reroute", "Reroutes", 1}}};
  std::size_t left_out = 0;
  for (const auto [kind, label, most_shown] : kSections) {
    std::size_t count = 0;
    for (const Json& item : report["evidence"].items()) {
      if (item["kind"].text() != kind) continue;
      if (++count > most_shown && !all) {
        ++left_out;
        continue;
      }
      const std::string from = clock_time(item["from"], day);
      const std::string to = clock_time(item["to"], day);
      print_paragraph(count == 1 ? label : "",
                      fmt::format("{}{}: {}", from == to ? from : from + " to " + to,
                                  kind == "suffered" && !item["lost_seconds"].is_null()
                                      ? ", lost " + as_span(item["lost_seconds"])
                                      : "",
                                  item["message"].text()));
    }
  }
  const auto beyond = static_cast<std::size_t>(report["evidence_left_out"].integer());
  if (left_out + beyond == 0) return;
  print_paragraph("", fmt::format("and {}{}", counted(left_out + beyond, "lesser item"),
                                  left_out > 0 ? "; --all shows more" : ""));
}

void print_advice(const Json& report) {
  std::string_view label = "Advice";
  for (const Json& advice : report["advice"].items()) {
    const std::string kind = advice["kind"].text();
    std::string text = advice["message"].text();
    if (kind == "rank_order") text += " --hostfile prints that order.";
    if (kind == "off_fabric" || kind == "idle_rails") {
      text += " Hosts: " + brief_hostlist(advice["hosts"].texts());
    }
    print_paragraph(std::exchange(label, ""), text);
  }
}

void print_hostfile(const Json& report) {
  for (const Json& advice : report["advice"].items()) {
    if (advice["kind"].text() != "rank_order") continue;
    for (const std::string& host : advice["hosts"].texts()) print_line(host);
    return;
  }
  throw std::runtime_error("no better order of hosts is known for job " + report["id"].text());
}

int run_job(const Call& call) {
  if (call.json && call.has("--hostfile")) throw Misuse("--json excludes --hostfile");
  Api api{call.server};
  const Json report =
      api.get(job_path(call.text("job")) + "/report",
              {{"cluster", call.text("--cluster")}, {"attempt", call.text("--attempt")}});
  if (call.json) {
    print_json(report);
  } else if (call.has("--hostfile")) {
    print_hostfile(report);
  } else {
    const std::string start = local_time(report["start"].number());
    const std::string day = start.substr(0, start.find(' ') + 1);
    print_heading(report, day);
    print_line();
    print_paragraph("Verdict", report["verdict"].text() + ". " + report["summary"].text());
    print_culprits(report["culprits"].items(), call.has("--all"));
    print_evidence(report, day, call.has("--all"));
    print_advice(report);
  }
  return kFine;
}

}  // namespace

Command job_command() {
  return {.name = "job",
          .summary = "Whether the network slowed a job, where, and because of whom",
          .details =
              "The verdict is one of not_network, other_job, own_pattern, placement, "
              "faulty_link and cannot_tell. The job may be running or long over.",
          .examples = {"weft job 48213", "weft job 48213 --attempt 0 --all"},
          .options = {job_argument("job", "The job; by default the newest with this id"),
                      cluster_option("--cluster", "Its cluster"),
                      attempt_option("--attempt", "How often it had been requeued"),
                      {.name = "--all", .help = "Show more evidence than fits a screen"},
                      {.name = "--hostfile",
                       .help = "Print only the advised order of its hosts, one to a line",
                       .excludes = "--all"}},
          .run = run_job,
          .takes_fabric = false};
}

}  // namespace weft::cli
