#include "analysis/report/comparison.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/job_veil.h"
#include "model/wording.h"

namespace weft::analysis {
namespace {

/// A smaller part of the longer run is noise.
constexpr double kLeastDifference = 0.03;

class Comparer {
 public:
  Comparer(const JobReport& a, const JobReport& b) : a_(a), b_(b) {}

  Comparison run() && {
    if (a_.judgement.slowdown && b_.judgement.slowdown) compare_losses();
    if (have_ended()) compare_computing();
    std::ranges::stable_sort(result_.reasons, std::greater{}, [](const Comparison::Reason& reason) {
      return std::chrono::abs(*reason.time);
    });
    compare_circumstances();
    for (const JobReport* run : {&a_, &b_}) {
      if (run->judgement.verdict != Verdict::kCannotTell) continue;
      add("cannot_tell", fmt::format("For {}, {}.", name(*run), run->judgement.missing));
    }
    result_.summary = have_ended() ? summarize_times() : summarize_slowdowns();
    return std::move(result_);
  }

 private:
  bool have_ended() const { return a_.job.end && b_.job.end; }
  static Seconds length(const JobReport& run) { return Seconds{*run.measures.seconds}; }

  bool matters(Seconds difference) const {
    return std::chrono::abs(difference) > kLeastDifference * std::max(length(a_), length(b_));
  }

  std::string name(const JobReport& run) const {
    const JobKey& key = run.job.key;
    if (a_.job.key.id != b_.job.key.id || a_.job.key == b_.job.key) return key.id;
    if (a_.job.key.cluster != b_.job.key.cluster) return key.id + " on " + key.cluster;
    return fmt::format("{} (attempt {})", key.id, key.attempt);
  }

  void add(std::string_view kind, std::string message, std::optional<Seconds> time = {}) {
    result_.reasons.push_back({kind, std::move(message), time});
  }

  void compare_losses() {
    struct Cause {
      std::string_view kind;
      Seconds Losses::* lost;
      std::string_view words;
    };
    for (const auto [kind, lost, words] :
         {Cause{"other_job", &Losses::other_job, "others' traffic"},
          Cause{"own_pattern", &Losses::own_pattern, "its own incasts"},
          Cause{"placement", &Losses::placement, "its own traffic between switches"},
          Cause{"faulty_link", &Losses::faulty_link, "a degraded link or slow receiver"},
          Cause{"untraced", &Losses::untraced, "congestion of unknown cause"}}) {
      const Seconds more = b_.lost.*lost - a_.lost.*lost;
      if (!matters(more)) continue;
      const JobReport& worse = more > Seconds{} ? b_ : a_;
      const JobReport& better = more > Seconds{} ? a_ : b_;
      const auto& culprits = worse.judgement.culprits;
      const bool names_culprit = lost == &Losses::other_job && !culprits.empty();
      add(kind,
          fmt::format(
              "{} lost {} to {}{}, and {} lost {}.", name(worse), span_of(worse.lost.*lost), words,
              names_culprit ? ", most of all " + name_jobs({culprits[0].job.id}) + "'s" : "",
              name(better), span_of(better.lost.*lost)),
          more);
      explained_ += more;
    }
  }

  void compare_computing() {
    if (!a_.measures.mpi_fraction || !b_.measures.mpi_fraction) return;
    const auto outside = [](const JobReport& run) {
      return length(run) * (1 - *run.measures.mpi_fraction);
    };
    if (!matters(outside(b_) - outside(a_))) return;
    add("computing",
        fmt::format("A rank spent {} outside MPI in {}, and {} in {}.", span_of(outside(a_)),
                    name(a_), span_of(outside(b_)), name(b_)),
        outside(b_) - outside(a_));
  }

  /// If one is more than `ratio` times the other.
  void compare(std::string_view kind, std::optional<double> Measures::* measure, double ratio,
               std::string_view title, std::string (*format)(double)) {
    const auto a = a_.measures.*measure;
    const auto b = b_.measures.*measure;
    if (!a || !b || std::max(*a, *b) <= ratio * std::min(*a, *b)) return;
    add(kind, fmt::format("{}: {} in {}, and {} in {}.", title, format(*a), name(a_), format(*b),
                          name(b_)));
  }

  void compare_circumstances() {
    const auto whole = [](double count) { return fmt::format("{:.0f}", count); };
    compare("size", &Measures::hosts, 1, "Hosts", whole);
    compare("size", &Measures::ranks, 1, "Ranks", whole);
    compare("spread", &Measures::leaves, 1.3, "Leaf switches", whole);
    compare("faults", &Measures::faults, 1, "Faults on its paths", whole);
    compare("reroutes", &Measures::reroutes, 1, "Reroutes of its paths", whole);
    if (have_ended()) compare("traffic", &Measures::mpi_bytes, 1.2, "Bytes sent by MPI", amount_of);
    compare("traffic", &Measures::message_bytes, 2, "The mean message", amount_of);
    if (!a_.library.empty() && !b_.library.empty() && a_.library != b_.library) {
      add("library",
          fmt::format("{} used {}, and {} used {}.", name(a_), a_.library, name(b_), b_.library));
    }
    add_advice_of(a_, b_);
    add_advice_of(b_, a_);
  }

  void add_advice_of(const JobReport& run, const JobReport& other) {
    for (const Advice& advice : run.advice) {
      if (std::ranges::count(other.advice, advice.kind, &Advice::kind) > 0) continue;
      add(to_string(advice.kind), fmt::format("Only for {}: {}", name(run), advice.message));
    }
  }

  std::string summarize_slowdowns() const {
    const auto cost = [&](const JobReport& run) {
      const auto slowdown = run.judgement.slowdown;
      return name(run) + " " + (slowdown ? percent(*slowdown) : "an unknown part");
    };
    return fmt::format(
        "The runs have not both ended. So far the network has cost {} of its time, and {}.",
        cost(a_), cost(b_));
  }

  std::string summarize_times() const {
    const Seconds more = length(b_) - length(a_);
    if (!matters(more)) {
      return fmt::format("Both ran for about {}.{}", span_of(length(a_)),
                         matters(explained_) ? " The network did not cost them the same." : "");
    }
    const bool second_is_slower = more > Seconds{};
    const std::string text =
        fmt::format("{} ran {} longer than {}.", name(second_is_slower ? b_ : a_),
                    span_of(std::chrono::abs(more)), name(second_is_slower ? a_ : b_));
    const double part = explained_ / more;
    if (part >= 0.9) return text + " Congestion accounts for that.";
    if (part >= 0.1)
      return text + fmt::format(" Congestion accounts for {} of that.", percent(part));
    const bool known = a_.judgement.verdict != Verdict::kCannotTell &&
                       b_.judgement.verdict != Verdict::kCannotTell;
    return text + (known ? " Congestion does not account for that."
                         : " Weft cannot tell whether congestion had a part in that.");
  }

  const JobReport& a_;
  const JobReport& b_;
  Seconds explained_{};  ///< How much more the second run lost.
  Comparison result_;
};

}  // namespace

Comparison compare_runs(const JobReport& a, const JobReport& b) { return Comparer{a, b}.run(); }

}  // namespace weft::analysis
