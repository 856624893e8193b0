#include "model/job_history.h"

#include <algorithm>

namespace weft {
namespace {

using namespace std::chrono_literals;

bool same_cluster(const JobKey& a, const JobKey& b) {
  return a.cluster == b.cluster || a.cluster.empty() || b.cluster.empty();
}

/// Whether something that began at `at` can still be part of the job. A scheduler's job is over
/// when it says so, give or take the clocks; any other may go on with a further launch.
bool lasts_until(const Job& job, Time at, Milliseconds leeway) {
  return !job.end || at <= *job.end + (job.scheduled ? leeway : 24h);
}

std::size_t append(std::vector<Job>& jobs, const JobKey& key, Time start) {
  jobs.push_back({.key = key, .start = start});
  return jobs.size() - 1;
}

/// The job that was running at `at`, or was the next to run.
std::size_t find_or_open(std::vector<Job>& jobs, const JobKey& key, Time at, Milliseconds leeway) {
  const auto distance = [at](const Job& job) {
    return std::pair{job.start > at, abs(job.start - at)};
  };
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const Job& job = jobs[i];
    if (!same_cluster(job.key, key) || job.key.attempt != key.attempt) continue;
    if (lasts_until(job, at, leeway) && (!best || distance(job) < distance(jobs[*best]))) best = i;
  }
  const std::size_t index = best ? *best : append(jobs, key, at);
  jobs[index].start = std::min(jobs[index].start, at);
  return index;
}

/// The job that an epilog belongs to, which for a requeued job is the attempt before its number.
std::size_t find_ending(std::vector<Job>& jobs, const JobEvent& event) {
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const Job& job = jobs[i];
    const bool this_attempt = job.key.attempt == event.key.attempt;
    const bool requeued =
        job.key.attempt + 1 == event.key.attempt && lasts_until(job, event.at, 1min);
    if (!same_cluster(job.key, event.key) || !(this_attempt || requeued)) continue;
    // A node's clock may be a little behind the controller's.
    const bool begun = job.start <= event.at + (this_attempt ? 1min : 0min);
    if (begun && (!best || job.start > jobs[*best].start)) best = i;
  }
  return best ? *best : append(jobs, event.key, event.at);
}

void fill(std::string& field, const std::string& value) {
  if (!value.empty()) field = value;
}

void reopen(Job& job) {
  job.end.reset();
  job.state = "running";
}

void close(Job& job, Time at) {
  job.start = std::min(job.start, at);
  job.end = std::min(job.end.value_or(at), at);
}

void mark_requeued(Job& job, Time at) {
  close(job, at);
  if (!job.state_confirmed) job.state = "requeued";
}

void end(Job& job, const JobEvent& event) {
  if (job.key.attempt < event.key.attempt) return mark_requeued(job, event.at);
  close(job, event.at);
  // Only one of a job's epilogs may know how it ended.
  if (job.state == "running") job.state = "completed";
  if (event.state_confirmed || !job.state_confirmed) fill(job.state, event.state);
  job.state_confirmed |= event.state_confirmed;
}

}  // namespace

std::size_t apply(std::vector<Job>& namesakes, const JobEvent& event) {
  const bool started = event.kind == JobEvent::Kind::kStarted;
  const auto index =
      started ? find_or_open(namesakes, event.key, event.at, 2s) : find_ending(namesakes, event);
  Job& job = namesakes[index];
  // The agents' idea of the end was only the end of a launch.
  if (!job.scheduled) reopen(job);
  job.scheduled = true;
  job.simulated |= event.simulated;
  if (event.uid) job.uid = event.uid;
  fill(job.key.cluster, event.key.cluster);
  fill(job.name, event.name);
  fill(job.user, event.user);
  fill(job.account, event.account);
  fill(job.partition, event.partition);
  add_hosts(job, event.hosts);
  if (!started) end(job, event);

  for (Job& earlier : namesakes) {
    const bool superseded = earlier.key.attempt < job.key.attempt && !earlier.end;
    if (superseded && same_cluster(earlier.key, job.key)) mark_requeued(earlier, job.start);
  }
  return index;
}

std::size_t apply(std::vector<Job>& namesakes, const NodeReport& report) {
  const auto index = find_or_open(namesakes, report.job, report.period.from, 1min);
  Job& job = namesakes[index];
  if (!job.scheduled) reopen(job);
  job.simulated |= report.simulated;
  if (!job.uid) job.uid = report.uid;
  if (job.name.empty()) job.name = report.program;
  if (job.user.empty()) job.user = report.user;
  fill(job.key.cluster, report.job.cluster);
  add_hosts(job, {report.host});
  return index;
}

}  // namespace weft
