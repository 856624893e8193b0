#include "tests/bench/accuracy/score.h"

#include <fmt/format.h>

#include <algorithm>

namespace weft::accuracy {
namespace {

using namespace std::chrono_literals;

class Marker {
 public:
  Marker(const Case& drawn, const Truth& truth, const Answer& answer)
      : case_(drawn), truth_(truth), answer_(answer) {}

  Marks run(const Baselines& baselines) && {
    if (is_healthy(case_.trouble)) {
      mark_blame();
    } else {
      mark_root(baselines);
      mark_culprit(baselines);
      mark_victims();
      mark_verdicts();
    }
    return std::move(marks_);
  }

 private:
  bool count(Measure measure, bool hit) { return marks_.score.count(measure, hit); }
  void note(std::string mistake) { marks_.mistakes.push_back(std::move(mistake)); }
  std::string name(PortId port) const { return name_of(case_.site->fabric.topology(), port); }

  const TrueRoot* true_root(PortId port) const {
    const auto found = std::ranges::find(truth_.roots, port, &TrueRoot::port);
    return found == truth_.roots.end() ? nullptr : &*found;
  }

  void mark_blame() {
    std::set<JobId> blamed;
    for (const Episode& episode : answer_.episodes) {
      for (const Culprit& culprit : episode.peak.culprits) blamed.insert(id_of(culprit.job));
    }
    for (const auto& [job, judgement] : answer_.judgements) {
      for (const Culprit& culprit : judgement.culprits) blamed.insert(id_of(culprit.job));
      const Verdict verdict = judgement.verdict;
      if (verdict == Verdict::kOwnPattern || verdict == Verdict::kPlacement) blamed.insert(job);
    }
    if (count(Measure::kBlamed, !blamed.empty())) {
      note(fmt::format("blamed: {}", fmt::join(blamed, ",")));
    }
  }

  void mark_root(const Baselines& baselines) {
    count(Measure::kRootBaseline, baselines.waits_most && true_root(*baselines.waits_most));
    const auto& trees = answer_.trees;
    const TrueRoot* const first = trees.empty() ? nullptr : true_root(trees.front().root);
    const bool has_worst = std::ranges::any_of(trees, [&](const CongestionTree& tree) {
      const TrueRoot* const root = true_root(tree.root);
      return root != nullptr && root->worst;
    });
    if (!count(Measure::kRoot, first != nullptr && has_worst)) {
      note(fmt::format("root: {} {}, the worst is {}",
                       trees.empty() ? "no tree" : name(trees.front().root),
                       first ? "is a lesser one" : "is wrong", name(truth_.roots.front().port)));
    }
    if (first && !count(Measure::kKind, first->kind == trees.front().kind)) {
      note(fmt::format("kind: {}, not {}", to_string(trees.front().kind), to_string(first->kind)));
    }
    count(Measure::kPrompt, std::ranges::any_of(answer_.appeared, [&](const auto& root) {
            return true_root(root.first) && root.second <= kStart + case_.onset + 5s;
          }));
  }

  void mark_culprit(const Baselines& baselines) {
    if (truth_.top_culprits.empty()) return;
    count(Measure::kCulpritBaseline,
          truth_.top_culprits.contains(baselines.sends_most.value_or(0)));
    const bool names_one = !answer_.trees.empty() && !answer_.trees.front().culprits.empty();
    const JobId said = names_one ? id_of(answer_.trees.front().culprits.front().job) : 0;
    if (!count(Measure::kCulprit, truth_.top_culprits.contains(said))) {
      note(fmt::format("culprit: {}, not {}", names_one ? std::to_string(said) : "none",
                       fmt::join(truth_.top_culprits, " or ")));
    }
  }

  /// A culprit cannot gain from being taken away, so it counts neither way.
  void mark_victims() {
    std::set<JobId> said;
    for (const CongestionTree& tree : answer_.trees) {
      for (const Victim& victim : tree.victims) said.insert(id_of(victim.job));
    }
    for (const auto& [job, known] : truth_.jobs) {
      if (case_.culprits.contains(job)) continue;
      const bool is_victim = truth_.victims.contains(job);
      if (said.contains(job)) count(Measure::kPrecision, is_victim);
      if (is_victim) count(Measure::kRecall, said.contains(job));
      if (is_victim == said.contains(job)) continue;
      note(fmt::format("{} victim: {} gains {:.0f}%", is_victim ? "missed" : "false", job,
                       100 * known.late_gain));
    }
  }

  void mark_verdicts() {
    for (const auto& [job, known] : truth_.jobs) {
      const Judgement& said = answer_.judgements.at(job);
      const Verdict real = known.verdicts.front();
      const bool right = std::ranges::count(known.verdicts, said.verdict) > 0;
      if (real != Verdict::kNotNetwork) count(Measure::kSlowedVerdict, right);
      if (!count(Measure::kVerdict, right)) {
        note(fmt::format("verdict: {} {}, not {} (lost {:.0f}%)", job, to_string(said.verdict),
                         to_string(real), 100 * known.loss));
      }
      if (!right || said.verdict != Verdict::kOtherJob || case_.culprits.empty() ||
          case_.culprits.contains(job)) {
        continue;
      }
      const JobId blamed = said.culprits.empty() ? 0 : id_of(said.culprits.front().job);
      if (!count(Measure::kVictimsCulprit, case_.culprits.contains(blamed))) {
        note(fmt::format("blame: {} blames {}", job, blamed ? std::to_string(blamed) : "no job"));
      }
    }
  }

  const Case& case_;
  const Truth& truth_;
  const Answer& answer_;
  Marks marks_;
};

}  // namespace

bool Score::count(Measure measure, bool hit) {
  Tally& tally = tallies[std::size_t(measure)];
  ++tally.of;
  tally.hits += hit ? 1 : 0;
  return hit;
}

Score& Score::operator+=(const Score& more) {
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    tallies[i].hits += more.tallies[i].hits;
    tallies[i].of += more.tallies[i].of;
  }
  return *this;
}

Marks mark(const Case& drawn, const Truth& truth, const Answer& answer,
           const Baselines& baselines) {
  return Marker{drawn, truth, answer}.run(baselines);
}

}  // namespace weft::accuracy
