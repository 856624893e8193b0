#include "analysis/verdict.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace weft::analysis {
namespace {

/// The network is cleared only if this much of the job's life was seen.
constexpr double kLeastCoverage = 0.5;
constexpr double kLeastBlame = 0.05;

Verdict main_cause(const Losses& lost) {
  const std::array causes{std::pair{lost.other_job, Verdict::kOtherJob},
                          std::pair{lost.own_pattern, Verdict::kOwnPattern},
                          std::pair{lost.placement, Verdict::kPlacement},
                          std::pair{lost.faulty_link, Verdict::kFaultyLink},
                          std::pair{lost.untraced, Verdict::kCannotTell}};
  return std::ranges::max(causes).second;
}

std::vector<Culprit> culprits_in(const Toll& toll) {
  std::vector<Culprit> culprits;
  for (const auto& [job, blame] : toll.culprits) {
    const double share = std::min(1.0, blame.lost / toll.lost.other_job);
    if (share >= kLeastBlame) culprits.push_back({job, share, blame.basis});
  }
  std::ranges::stable_sort(culprits, std::greater{}, &Culprit::share);
  return culprits;
}

}  // namespace

Judgement judge(const Job& job, std::span<const Toll> tolls, std::optional<double> mpi_share,
                Time now) {
  Judgement result;
  if (!tolls.empty()) {
    result.toll = std::ranges::max(
        tolls, {}, [](const Toll& toll) { return std::pair{toll.lost.total(), toll.watched}; });
  }
  const Toll& toll = result.toll;
  if (toll.watched <= Seconds{}) {
    result.missing =
        job.hosts.empty()
            ? "the job's hosts are not known"
            : "no counters of its hosts' links were diagnosed while it ran: it was shorter than a "
              "sweep, its hosts are on no watched fabric, or Weft heard of it or of them too late";
    return result;
  }
  const Seconds life = job.end.value_or(now) - job.start;
  result.coverage = toll.watched / std::max(life, toll.watched);
  // MPI traffic can cost a job no more time than it spent in MPI.
  result.slowdown = std::min({toll.lost.total() / toll.watched,
                              mpi_share.value_or(1) + toll.unreported / toll.watched, 1.0});

  if (*result.slowdown >= kLeastSlowdown) {
    result.verdict = main_cause(toll.lost);
    if (result.verdict == Verdict::kOtherJob) result.culprits = culprits_in(toll);
    if (result.verdict == Verdict::kCannotTell)
      result.missing = "its adapters waited, but the counters further on do not show for what";
  } else if (result.coverage >= kLeastCoverage) {
    result.verdict = Verdict::kNotNetwork;
  } else {
    result.missing = fmt::format(
        "only {:.0f}% of its time was diagnosed; for the rest, its links' data and wait counters "
        "were unknown, or came late and have not been diagnosed yet",
        100 * result.coverage);
  }
  return result;
}

}  // namespace weft::analysis
