#include "analysis/job_meter.h"

#include <algorithm>
#include <unordered_map>

#include "analysis/traffic/report_owners.h"

namespace weft::analysis {
namespace {

auto* find_job(auto& jobs, const JobKey& key) {
  const auto found = std::ranges::lower_bound(jobs, key, {}, &JobVitals::key);
  return found != jobs.end() && found->key == key ? &*found : nullptr;
}

void identify(std::vector<JobVitals>& jobs, const Workload& workload) {
  for (const auto& listed : workload.jobs) {
    if (JobVitals* job = find_job(jobs, listed->key)) job->listed = listed;
  }
  const ReportOwners owners{workload.jobs};
  for (const SharedReport& report : workload.reports) {
    if (JobVitals* job = find_job(jobs, owners.key_for(*report))) job->reports.push_back(report);
  }
}

/// Only what adapters sent counts, since switches pass the same bytes on.
void count_bytes(std::vector<JobVitals>& jobs, const Topology& topology, const PortShares& shares) {
  const Node* node = nullptr;
  for (const PortShares::Entry& entry : shares.entries) {
    if (entry.job >= jobs.size()) continue;
    if (node == nullptr || node->guid != entry.port.guid) node = topology.find(entry.port.guid);
    if (node != nullptr && node->kind == NodeKind::kAdapter)
      jobs[entry.job].latest.bytes.at(std::size_t(entry.basis)) += entry.bytes;
  }
}

void charge(std::vector<JobVitals>& jobs, const std::map<JobKey, Toll>& tolls) {
  for (const auto& [key, toll] : tolls) {
    if (JobVitals* job = find_job(jobs, key)) {
      job->latest.watched = toll.watched;
      job->latest.lost = toll.lost;
    }
    for (const auto& [blamed, blame] : toll.culprits) {
      if (JobVitals* culprit = find_job(jobs, blamed)) culprit->latest.inflicted += blame.lost;
    }
  }
}

}  // namespace

void JobMeter::add(const Topology& topology, const Workload& workload, const Pass& pass) {
  JobCensus next{.at = pass.interval.to};
  next.jobs.reserve(pass.shares.jobs.size());
  for (const PortShares::Sender& sender : pass.shares.jobs) next.jobs.push_back({sender.key});
  identify(next.jobs, workload);
  count_bytes(next.jobs, topology, pass.shares);
  charge(next.jobs, pass.tolls);
  for (JobVitals& job : next.jobs) {
    const JobVitals* before = census_ ? find_job(census_->jobs, job.key) : nullptr;
    if (before != nullptr) job.total = before->total;
    job.total += job.latest;
  }
  census_ = std::make_shared<const JobCensus>(std::move(next));
}

}  // namespace weft::analysis
