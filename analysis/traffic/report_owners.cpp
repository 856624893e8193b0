#include "analysis/traffic/report_owners.h"

namespace weft::analysis {
namespace {

/// Higher is better, and 0 is not at all. Under PBS an agent always gives attempt 0, and under
/// Slurm it may have inherited a higher one.
int fit(const Job& job, const NodeReport& report) {
  const JobKey& claimed = report.job;
  if (!claimed.cluster.empty() && claimed.cluster != job.key.cluster) return 0;
  const bool may_be_it = claimed.cluster.empty() || job.key.attempt <= claimed.attempt;
  const bool ran_then =
      job.start < report.period.to && report.period.from < job.end.value_or(kLatestTime);
  return (may_be_it && ran_then ? 2 : 0) + (job.key.attempt == claimed.attempt ? 1 : 0);
}

}  // namespace

ReportOwners::ReportOwners(std::span<const std::shared_ptr<const Job>> jobs) {
  for (const auto& job : jobs) by_id_.emplace(job->key.id, job.get());
}

JobKey ReportOwners::key_for(const NodeReport& report) const {
  const Job* best = nullptr;
  int best_fit = 0;
  for (auto [entry, end] = by_id_.equal_range(report.job.id); entry != end; ++entry) {
    if (const int own_fit = fit(*entry->second, report); own_fit > best_fit) {
      best = entry->second;
      best_fit = own_fit;
    }
  }
  if (best == nullptr) return report.job;
  if (!best->uid || !report.uid || best->uid == report.uid) return best->key;
  return {report.job.cluster, best->key.id + '~' + std::to_string(*report.uid), best->key.attempt};
}

}  // namespace weft::analysis
