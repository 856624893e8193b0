#include "daemon/job_board.h"

#include <algorithm>
#include <set>

#include "model/job_history.h"
#include "model/report_traffic.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;

/// An ended job is kept this long, for a start that comes late, and for slow sweeps.
constexpr auto kAfterlife = 5min;
/// A report is the best guess at its host's traffic for this long, or for three of its periods.
constexpr Milliseconds kReportLife = 30s;
/// A job may take this long to reach the database.
constexpr auto kLongestCommit = 1min;

}  // namespace

void JobBoard::note(const std::shared_ptr<const Batch>& batch) {
  const std::lock_guard lock{mutex_};
  for (const Record& record : batch->records) {
    if (const auto* event = std::get_if<JobEvent>(&record)) note(*event);
    const auto* report = std::get_if<NodeReport>(&record);
    if (report == nullptr) continue;
    analysis::SharedReport& latest = reports_[{report->job, report->step, report->host}];
    if (!latest || latest->period.to < report->period.to)
      latest = std::make_shared<const NodeReport>(traffic_only(*report));
  }
}

void JobBoard::note(const JobEvent& event) {
  std::vector<SharedJob>& shared = jobs_[event.key.id];
  std::vector<Job> namesakes;
  namesakes.reserve(shared.size());
  for (const SharedJob& job : shared) namesakes.push_back(*job);
  apply(namesakes, event);
  shared.clear();
  for (Job& job : namesakes) shared.push_back(std::make_shared<const Job>(std::move(job)));
}

void JobBoard::reconcile(const std::vector<Job>& running, Time as_of) {
  std::set<JobKey> listed;
  const std::lock_guard lock{mutex_};
  for (const Job& job : running) {
    if (!job.scheduled) continue;
    listed.insert(job.key);
    std::vector<SharedJob>& namesakes = jobs_[job.key.id];
    const bool known = std::ranges::any_of(namesakes, [&](const SharedJob& other) {
      return other->key == job.key && other->end.value_or(kLatestTime) >= job.start;
    });
    if (!known) namesakes.push_back(std::make_shared<const Job>(job));
  }
  for (auto& [id, namesakes] : jobs_) {
    std::erase_if(namesakes, [&](const SharedJob& job) {
      return !job->end && job->start < as_of - kLongestCommit && !listed.contains(job->key);
    });
  }
}

analysis::Workload JobBoard::workload(Time now) {
  analysis::Workload workload;
  const std::lock_guard lock{mutex_};
  for (auto& [id, namesakes] : jobs_) {
    std::erase_if(namesakes,
                  [&](const SharedJob& job) { return job->end && *job->end < now - kAfterlife; });
    workload.jobs.insert(workload.jobs.end(), namesakes.begin(), namesakes.end());
  }
  std::erase_if(jobs_, [](const auto& entry) { return entry.second.empty(); });
  std::erase_if(reports_, [&](const auto& entry) {
    const TimeRange period = entry.second->period;
    const auto life = std::clamp<Milliseconds>(3 * period.length(), kReportLife, kAfterlife);
    const bool fresh = period.to >= now - life && period.from <= now + kAfterlife;
    if (fresh) workload.reports.push_back(entry.second);
    return !fresh;
  });
  return workload;
}

}  // namespace weft::daemon
