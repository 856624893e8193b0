#include "tests/bench/accuracy/output.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/serialize.hpp>

namespace weft::accuracy {
namespace {

struct Row {
  Measure measure;
  std::string_view title;
  std::array<double, 3> targets;  ///< In percent: with agents, without, adaptive. 0 for none.
};

constexpr std::array<Row, kMeasureCount> kRows{
    {{Measure::kRoot, "root found", {95, 95, 90}},
     {Measure::kRootBaseline, "  baseline: the port that waits most"},
     {Measure::kCulprit, "top culprit right", {95, 85, 80}},
     {Measure::kCulpritBaseline, "  baseline: the job that sends most"},
     {Measure::kPrecision, "victim jobs, precision", {90, 80, 75}},
     {Measure::kRecall, "victim jobs, recall", {90, 80, 75}},
     {Measure::kVerdict, "verdict right", {90, 80, 75}},
     {Measure::kSlowedVerdict, "  among the jobs that were slowed"},
     {Measure::kVictimsCulprit, "  a true other_job names a culprit first"},
     {Measure::kBlamed, "a job blamed on a healthy fabric", {1, 1, 1}},
     {Measure::kKind, "a true root's kind right"},
     {Measure::kPrompt, "a true root shown within 5 s"}}};

double percent(Tally tally) { return 100.0 * tally.hits / tally.of; }

std::string cell(const Row& row, const Column& column) {
  const Tally tally = column.total[row.measure];
  if (tally.of == 0) return "-";
  std::string text = fmt::format("{:5.1f}% of {:<4}", percent(tally), tally.of);
  const double target = row.targets.at(column.mode.adaptive ? 2 : column.mode.reports ? 0 : 1);
  if (target == 0) return text;
  const bool is_ceiling = row.measure == Measure::kBlamed;
  const bool met = is_ceiling == (percent(tally) < target);
  return fmt::format("{} {}{}{}", text, is_ceiling ? "<" : ">=", target, met ? "" : " MISSED");
}

std::string describe(const std::vector<Culprit>& culprits) {
  std::string text;
  for (const Culprit& culprit : culprits) {
    text += fmt::format(" {}:{:.0f}%", culprit.job.id, 100 * culprit.share);
  }
  return text;
}

void print_jobs(const Case& drawn, const Truth& truth, const Answer& answer) {
  for (const auto& [job, known] : truth.jobs) {
    const Judgement& said = answer.judgements.at(job);
    const Losses& lost = said.toll.lost;
    const char* const part = drawn.culprits.contains(job)  ? "culprit"
                             : truth.victims.contains(job) ? "victim"
                                                           : "";
    fmt::print("  job {} {:7} lost {:3.0f}%, gains {:4.0f}% lately, {:11} | {:11} {:3.0f}%", job,
               part, 100 * known.loss, 100 * known.late_gain, to_string(known.verdicts.front()),
               to_string(said.verdict), 100 * said.slowdown.value_or(0));
    fmt::print(" (other {:.1f} own {:.1f} placement {:.1f} link {:.1f} untraced {:.1f} s){}\n",
               lost.other_job.count(), lost.own_pattern.count(), lost.placement.count(),
               lost.faulty_link.count(), lost.untraced.count(), describe(said.culprits));
  }
}

}  // namespace

void print_table(const std::vector<Column>& columns) {
  fmt::print("{:42}", "in simulation, beside the target");
  for (const Column& column : columns) fmt::print(" {:27}", column.mode.name);
  for (const Row& row : kRows) {
    fmt::print("\n{:42}", row.title);
    for (const Column& column : columns) fmt::print("{:28}", cell(row, column));
  }
  fmt::print("\n");
}

void print_breakdown(const Column& column) {
  constexpr std::array<std::pair<Measure, std::string_view>, 7> kShown{
      {{Measure::kRoot, "root"},
       {Measure::kCulprit, "culprit"},
       {Measure::kPrecision, "precision"},
       {Measure::kRecall, "recall"},
       {Measure::kVerdict, "verdict"},
       {Measure::kSlowedVerdict, "if slowed"},
       {Measure::kBlamed, "blamed"}}};
  fmt::print("\n{:16}{:>6}", column.mode.name, "cases");
  for (const auto& [measure, title] : kShown) fmt::print("{:>11}", title);
  for (const auto* groups : {&column.by_trouble, &column.by_family}) {
    for (const auto& [name, score] : *groups) {
      fmt::print("\n  {:14}{:6}", name, score[Measure::kRoot].of + score[Measure::kBlamed].of);
      for (const auto& [measure, title] : kShown) {
        const Tally tally = score[measure];
        fmt::print("{:>11}", tally.of == 0 ? "-" : fmt::format("{:.0f}%", percent(tally)));
      }
    }
  }
  fmt::print("\n");
}

void print_case(const Case& drawn, const Truth& truth, const Answer& answer) {
  constexpr std::size_t kMostShown = 12;
  const Topology& topology = drawn.site->fabric.topology();
  const Noise& noise = drawn.noise;
  fmt::print("  weft-sim {}; onset at {} s; lost: {}% of samples, {}% of reports, sweep {}\n",
             fmt::join(drawn.site->flags, " "), Seconds{drawn.onset}.count(),
             100 * noise.lost_samples, 100 * noise.lost_reports,
             noise.lost_sweep ? std::to_string(*noise.lost_sweep) : "none");
  for (const TrueRoot& root :
       std::span{truth.roots}.first(std::min(kMostShown, truth.roots.size()))) {
    fmt::print("  true root {} {} holds back {:.1f} GB/s{}\n", name_of(topology, root.port),
               to_string(root.kind), root.held_back / 1e9, root.worst ? ", the worst" : "");
  }
  for (const auto& tree :
       std::span{answer.trees}.first(std::min(kMostShown, answer.trees.size()))) {
    fmt::print("  tree      {} {} loses {:.1f} GB/s; culprits{}; victims",
               name_of(topology, tree.root), to_string(tree.kind), tree.lost / 1e9,
               describe(tree.culprits));
    for (const Victim& each : tree.victims) fmt::print(" {}:{:.0f}%", each.job.id, 100 * each.loss);
    fmt::print("\n");
  }
  fmt::print("  {} true roots, {} trees\n", truth.roots.size(), answer.trees.size());
  print_jobs(drawn, truth, answer);
}

std::string to_json(const Case& drawn, const Answer& answer) {
  boost::json::array trees;
  for (const CongestionTree& tree : answer.trees) {
    boost::json::array culprits;
    for (const Culprit& culprit : tree.culprits) culprits.emplace_back(culprit.job.id);
    boost::json::array victims;
    for (const Victim& victim : tree.victims) victims.emplace_back(victim.job.id);
    trees.push_back({{"root", {{"guid", to_string(tree.root.guid)}, {"port", tree.root.port}}},
                     {"kind", to_string(tree.kind)},
                     {"culprits", culprits},
                     {"victim_jobs", victims}});
  }
  boost::json::object verdicts;
  for (const auto& [job, judgement] : answer.judgements) {
    verdicts[std::to_string(job)] = to_string(judgement.verdict);
  }
  boost::json::array flags(drawn.site->flags.begin(), drawn.site->flags.end());
  if (drawn.adaptive) flags.emplace_back("--adaptive-routing");
  return boost::json::serialize(boost::json::object{{"flags", flags},
                                                    {"scenario", to_toml(drawn.scenario)},
                                                    {"trees", trees},
                                                    {"verdicts", verdicts}});
}

}  // namespace weft::accuracy
