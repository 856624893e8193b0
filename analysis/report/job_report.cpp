#include "analysis/report/job_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/report/advice.h"
#include "analysis/report/congestion_evidence.h"
#include "analysis/report/path_evidence.h"
#include "analysis/traffic_matrix.h"
#include "analysis/verdict.h"
#include "model/gpu_report.h"
#include "model/job_veil.h"
#include "model/mpi_calls.h"
#include "model/wording.h"

namespace weft::analysis {
namespace {

/// A larger matrix is nearly full, and tells no more than the list of hosts does.
constexpr std::size_t kMostEdges = 1 << 17;

void measure_mpi(const JobFile& file, JobReport& report) {
  MpiLoad load;
  std::set<Rank> ranks;
  double messages = 0;
  double bytes = 0;
  for (const NodeReport& total : file.totals) {
    if (total.step == kGpuStep) continue;
    if (!total.library.empty()) report.library = total.library;
    for (const RankActivity& rank : total.ranks) {
      ranks.insert(rank.rank);
      load += load_of(rank);
      for (const CallTotals& call : rank.calls) {
        const CallKind kind = classify(call.function);
        if (kind.receives || kind.category == CallCategory::kIo) continue;
        for (const SizeTotals& size : call.sizes) {
          messages += static_cast<double>(size.count);
          bytes += static_cast<double>(size.bytes);
        }
      }
    }
  }
  if (ranks.empty()) return;
  Measures& measures = report.measures;
  measures.ranks = ranks.size();
  measures.mpi_fraction = load.share();
  measures.mpi_bytes = load.p2p_bytes + load.collective_bytes + load.rma_bytes;
  if (messages > 0) measures.message_bytes = bytes / messages;
}

/// Such a job waits for the network outside MPI too.
bool sends_through_nccl(const JobFile& file) {
  return std::ranges::any_of(file.totals, [](const NodeReport& total) {
    return total.step == kGpuStep &&
           !std::ranges::all_of(total.ranks, [](const auto& rank) { return rank.peers.empty(); });
  });
}

void measure_placement(const Job& job, const FabricLayout& layout, Measures& measures) {
  std::map<NodeIndex, double> sizes;
  for (const auto& [key, host] : layout.hosts.all()) {
    if (const auto leaf = leaf_of(layout, key)) ++sizes[*leaf];
  }
  std::set<NodeIndex> leaves;
  double hosts = 0;
  double largest = 1;
  for (const std::string& host : job.hosts) {
    const auto leaf = leaf_of(layout, host);
    if (!leaf) continue;
    ++hosts;
    leaves.insert(*leaf);
    largest = std::max(largest, sizes[*leaf]);
  }
  measures.leaves = leaves.size();
  measures.fewest_leaves = std::ceil(hosts / largest);
}

void measure_fabrics(const JobFile& file, Measures& measures) {
  if (file.fabrics.empty()) return;
  measure_placement(file.job, *file.fabrics.front().layout, measures);
  for (const FabricFile& fabric : file.fabrics) {
    for (const auto& [port, use] : fabric.rails) {
      if (use.coverage > 0) measures.fabric_bytes = measures.fabric_bytes.value_or(0) + use.bytes;
    }
  }
}

Losses weighed_losses(const Judgement& judgement) {
  const Toll& toll = judgement.toll;
  if (toll.lost.total() <= Seconds{}) return {};
  const double weight = judgement.slowdown.value_or(0) * toll.watched / toll.lost.total();
  return {toll.lost.other_job * weight, toll.lost.own_pattern * weight,
          toll.lost.placement * weight, toll.lost.faulty_link * weight,
          toll.lost.untraced * weight};
}

void add_evidence(const JobFile& file, const std::optional<HostMatrix>& traffic,
                  JobReport& report) {
  constexpr std::array<std::size_t, 4> kMostOfEachKind{8, 4, 5, 3};
  std::vector<Evidence> all = congestion_evidence(file);
  for (const FabricFile& fabric : file.fabrics) {
    std::ranges::move(path_evidence(file, fabric, traffic), std::back_inserter(all));
  }
  std::ranges::stable_sort(all, {}, &Evidence::kind);
  const Seconds unweighed = report.judgement.toll.lost.total();
  std::array<std::size_t, 4> counts{};
  for (Evidence& item : all) {
    if (item.kind == Evidence::Kind::kSuffered && item.lost && unweighed > Seconds{}) {
      *item.lost *= report.lost.total() / unweighed;
    }
    const auto kind = std::size_t(item.kind);
    if (++counts[kind] <= kMostOfEachKind[kind]) report.evidence.push_back(std::move(item));
  }
  report.evidence_left_out = all.size() - report.evidence.size();
  if (file.fabrics.empty()) return;
  report.measures.faults = counts[std::size_t(Evidence::Kind::kFault)];
  report.measures.reroutes = counts[std::size_t(Evidence::Kind::kReroute)];
}

std::string blame(const JobReport& report) {
  const std::vector<Culprit>& culprits = report.judgement.culprits;
  if (culprits.empty()) return "traffic that belongs to no known job";
  std::vector<std::string> ids;
  ids.reserve(culprits.size());
  for (const Culprit& culprit : culprits) ids.push_back(culprit.job.id);
  return "traffic from " + name_jobs(ids);
}

std::string state_verdict(const JobReport& report) {
  const Judgement& judgement = report.judgement;
  const std::string cost = percent(judgement.slowdown.value_or(0));
  const auto slowed_by = [&](const std::string& cause) {
    return fmt::format(
        "The network cost it {} of its time, {}because of {}.", cost,
        std::ranges::max({report.lost.other_job, report.lost.own_pattern, report.lost.placement,
                          report.lost.faulty_link}) < 0.9 * report.lost.total()
            ? "mostly "
            : "",
        cause);
  };
  switch (judgement.verdict) {
    case Verdict::kOtherJob:
      return slowed_by(blame(report));
    case Verdict::kOwnPattern:
      return slowed_by("its own pattern: it sends more to a host than that host's link can take");
    case Verdict::kPlacement:
      return slowed_by("its placement: its own traffic overfills links between switches");
    case Verdict::kFaultyLink:
      return slowed_by("a degraded link or a slow receiver");
    case Verdict::kNotNetwork:
      return fmt::format("Congestion did not slow it much: it lost {} of its time.", cost);
    case Verdict::kCannotTell:
      break;
  }
  return fmt::format("Weft cannot tell: {}.", judgement.missing);
}

std::string summarize(const JobReport& report) {
  std::string text = state_verdict(report);
  if (std::ranges::count(report.advice, Advice::Kind::kOffFabric, &Advice::kind) > 0) {
    text += " But its traffic did not reach the fabric.";
  }
  const Seconds caused = report.judgement.toll.caused;
  if (caused >= Seconds{1}) text += fmt::format(" It slowed other jobs for {}.", span_of(caused));
  return text;
}

}  // namespace

JobReport write_report(const JobFile& file, const JobLookup& find_culprit) {
  JobReport report{.job = file.job};
  Measures& measures = report.measures;
  measures.seconds = file.life().count();
  if (!file.job.hosts.empty()) measures.hosts = file.job.hosts.size();
  measure_mpi(file, report);
  measure_fabrics(file, measures);

  const auto most_lost = sends_through_nccl(file) ? std::nullopt : measures.mpi_fraction;
  report.judgement = judge(file.job, file.tolls, most_lost, file.now);
  if (!report.judgement.slowdown && file.fabrics.empty() && !file.job.hosts.empty()) {
    report.judgement.missing = "none of its hosts was on a fabric that Weft knew at the time";
  }
  report.lost = weighed_losses(report.judgement);
  measures.slowdown = report.judgement.slowdown;
  if (measures.slowdown) measures.lost_seconds = report.lost.total().count();
  for (const Culprit& culprit : report.judgement.culprits) {
    if (auto job = find_culprit(culprit.job)) report.culprits[culprit.job] = std::move(*job);
  }

  const auto traffic = file.totals.empty() ? std::nullopt : host_matrix(file.totals, kMostEdges);
  add_evidence(file, traffic, report);
  report.advice = advise(file, traffic, report);
  report.summary = summarize(report);
  return report;
}

}  // namespace weft::analysis
