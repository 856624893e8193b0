// How often Weft's diagnosis is right, on scenarios whose truth is known. See docs/accuracy.md.

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "runtime/command_line.h"
#include "runtime/failure.h"
#include "tests/bench/accuracy/output.h"

namespace weft::accuracy {
namespace {

constexpr std::uint64_t kFirstReportingSeed = 1'000'000;

struct Options {
  std::string seeds = "tuning";
  std::uint64_t count = 800;
  std::vector<std::uint64_t> chosen;
  std::vector<std::string> modes{"agents", "counters", "adaptive", "unannounced"};
  std::vector<std::string> only;
  std::optional<std::string> topologies;
  bool mistakes = false;
  bool breakdown = false;
  bool json = false;
};

std::vector<std::uint64_t> seeds_of(const Options& options) {
  if (!options.chosen.empty()) return options.chosen;
  std::vector<std::uint64_t> seeds;
  const std::uint64_t first = options.seeds == "tuning" ? 0 : kFirstReportingSeed;
  for (std::uint64_t seed = first; seed < first + options.count; ++seed) {
    if (options.only.empty() || std::ranges::count(options.only, to_string(trouble_of(seed))) > 0) {
      seeds.push_back(seed);
    }
  }
  return seeds;
}

std::pair<Case, Truth> settle(std::uint64_t seed, bool adaptive, std::span<const Site> sites) {
  constexpr unsigned kMostAttempts = 4096;
  for (unsigned attempt = 0; attempt < kMostAttempts; ++attempt) {
    auto drawn = draw(seed, attempt, adaptive, sites);
    auto truth = drawn ? find_truth(*drawn) : std::nullopt;
    if (truth) return {std::move(*drawn), std::move(*truth)};
  }
  throw Failure(fmt::format("seed {} gives no scenario of its kind", seed), "try another");
}

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

class Benchmark {
 public:
  explicit Benchmark(const Options& options)
      : options_(options), sites_(make_sites(options.topologies)) {
    for (const Mode& mode : kModes) {
      if (std::ranges::count(options.modes, mode.name) > 0) columns_.push_back({mode});
    }
  }

  void run() {
    const std::vector<std::uint64_t> seeds = seeds_of(options_);
    for (const std::uint64_t seed : seeds) {
      for (const bool adaptive : {false, true}) try_seed(seed, adaptive);
    }
    if (!options_.chosen.empty()) return;
    const auto healthy = std::ranges::count_if(seeds, is_healthy, trouble_of);
    fmt::print("{} congested and {} healthy scenarios from the {} seeds, on {} fabrics\n",
               std::ssize(seeds) - healthy, healthy, options_.seeds, sites_.size());
    print_table(columns_);
    if (options_.breakdown) std::ranges::for_each(columns_, print_breakdown);
    fmt::print("{:.0f} s of CPU, {:.0f} of them in Weft's analysis\n", cpu_seconds(), in_weft_);
  }

 private:
  void try_seed(std::uint64_t seed, bool adaptive) {
    const auto fits = [&](const Column& column) { return column.mode.adaptive == adaptive; };
    if (std::ranges::none_of(columns_, fits)) return;
    const auto [drawn, truth] = settle(seed, adaptive, sites_);
    const std::vector<Record> records = measure(drawn);
    const Baselines baselines = apply_baselines(drawn, records);
    for (Column& column : columns_) {
      if (!fits(column)) continue;
      in_weft_ -= cpu_seconds();
      const Answer answer = ask_weft(records, column.mode);
      in_weft_ += cpu_seconds();
      if (options_.json) {
        fmt::print("{}\n", to_json(drawn, answer));
        continue;
      }
      const Marks marks = mark(drawn, truth, answer, baselines);
      column.total += marks.score;
      column.by_trouble[std::string{to_string(drawn.trouble)}] += marks.score;
      column.by_family["on " + drawn.site->family] += marks.score;
      const bool in_full = !options_.chosen.empty();
      if (in_full || (options_.mistakes && !marks.mistakes.empty())) {
        fmt::print("seed {} {} {} on {}: {}\n", seed, column.mode.name, to_string(drawn.trouble),
                   drawn.site->name, fmt::join(marks.mistakes, "; "));
      }
      if (in_full) print_case(drawn, truth, answer);
    }
  }

  const Options& options_;
  std::vector<Site> sites_;
  std::vector<Column> columns_;
  double in_weft_ = 0;
};

}  // namespace
}  // namespace weft::accuracy

int main(int argc, char** argv) {
  using namespace weft::accuracy;

  CLI::App app{"How often the diagnosis is right, in simulation", "weft-accuracy"};
  Options options;
  app.add_option("--seeds", options.seeds, "Never tune on the reporting seeds")
      ->check(CLI::IsMember({"tuning", "reporting"}))
      ->capture_default_str();
  app.add_option("--count", options.count, "How many of them; five in eight are congested")
      ->check(CLI::Range(std::uint64_t{1}, kFirstReportingSeed))
      ->capture_default_str();
  auto* const seed =
      app.add_option("--seed", options.chosen, "Or these, with the truth beside the answer")
          ->delimiter(',');
  std::vector<std::string> modes;
  modes.reserve(kModes.size());
  for (const Mode& mode : kModes) modes.emplace_back(mode.name);
  app.add_option("--mode", options.modes, "By default all")
      ->delimiter(',')
      ->check(CLI::IsMember(modes));
  app.add_option("--only", options.only, "Pass over the seeds of other kinds")
      ->delimiter(',')
      ->check(CLI::IsMember(std::vector<std::string>(kTroubleNames.begin(), kTroubleNames.end())));
  app.add_option("--topologies", options.topologies,
                 "The folder of real fabrics. With it, a seed gives another scenario")
      ->type_name("DIR");
  app.add_flag("--mistakes", options.mistakes, "Print a line for each case that has one");
  app.add_flag("--breakdown", options.breakdown, "Score each kind of trouble and of fabric apart");
  app.add_flag("--json", options.json, "Print the scenario and the answer instead")->needs(seed);
  return weft::run_program(app, argc, argv, [&] {
    Benchmark{options}.run();
    return 0;
  });
}
