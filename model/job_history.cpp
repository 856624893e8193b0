#include "model/job_history.h"

#include <algorithm>
#include <map>

#include "model/naming.h"

namespace weft {
namespace {

using namespace std::chrono_literals;

/// Accounting is to the second, and a hook runs a moment after what it tells of.
constexpr Milliseconds kRounding = 2s;
/// A node's clock may differ a little from the controller's.
constexpr Milliseconds kSkew = 1min;
/// A process may outlive its job, writing a checkpoint or waiting for a file system.
constexpr Milliseconds kLingering = 1h;

bool same_cluster(const JobKey& a, const JobKey& b) {
  return a.cluster == b.cluster || a.cluster.empty() || b.cluster.empty();
}

/// Under PBS a job's processes are told neither its cluster nor its attempt.
bool same_attempt(const JobKey& a, const JobKey& b) {
  const auto is_blank = [](const JobKey& key) { return key.cluster.empty() && key.attempt == 0; };
  return a.attempt == b.attempt || (a.cluster != b.cluster && (is_blank(a) || is_blank(b)));
}

/// Of jobs, events and reports. Accounting may give only a name; imports and simulations no owner.
bool same_owner(const auto& a, const auto& b) {
  if (a.uid && b.uid) return a.uid == b.uid;
  return a.user == b.user || a.user.empty() || b.user.empty();
}

/// Whether something that began at `at` can still be part of the job. A scheduler's job is over
/// when it says so, give or take the clocks; any other may go on with a further launch.
bool lasts_until(const Job& job, Time at, Milliseconds leeway) {
  return !job.end || at <= *job.end + (job.scheduled ? leeway : 24h);
}

bool ran_during(const Job& job, TimeRange range) {
  const Milliseconds leeway = job.scheduled ? kSkew : 0ms;
  return job.start - leeway <= range.to && (!job.end || range.from <= *job.end + leeway);
}

/// It was closed only for want of news.
bool is_given_up(const Job& job) { return job.state == "unknown" && !job.state_confirmed; }

/// Of the jobs that fit, the one for which `distance` is least.
std::optional<std::size_t> nearest(const std::vector<Job>& jobs, auto fits, auto distance) {
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (fits(jobs[i]) && (!best || distance(jobs[i]) < distance(jobs[*best]))) best = i;
  }
  return best;
}

auto latest_first(const Job& job) { return -job.start.time_since_epoch(); }

std::size_t append(std::vector<Job>& jobs, const JobKey& key, Time start) {
  jobs.push_back({.key = key, .start = start});
  return jobs.size() - 1;
}

/// The job that was running at `at`, or was the next to run.
std::optional<std::size_t> find_running(const std::vector<Job>& jobs, const JobKey& key,
                                        const auto& news, Time at, Milliseconds leeway) {
  const auto fits = [&](const Job& job) {
    return same_cluster(job.key, key) && same_attempt(job.key, key) && same_owner(job, news) &&
           lasts_until(job, at, job.key.attempt == key.attempt ? leeway : kRounding) &&
           (job.key.attempt == key.attempt || job.scheduled || job.start >= at - kSkew);
  };
  return nearest(jobs, fits, [at](const Job& job) {
    return std::pair{job.start > at + kRounding, abs(job.start - at)};
  });
}

/// For a report that fits no job by its attempt and time, the scheduler's job on its host. Slurm
/// sets SLURM_RESTART_COUNT only on a restart, so a job inherits that of the job that submitted it.
std::optional<std::size_t> find_on_host(const std::vector<Job>& jobs, const auto& report) {
  const JobKey& key = report.job;
  const Time at = report.period.from;
  const auto fits = [&](const Job& job) {
    if (!job.scheduled || key.cluster.empty() || job.key.cluster != key.cluster ||
        job.key.attempt > key.attempt || !same_owner(job, report) || job.start > at + kSkew) {
      return false;
    }
    // Once an attempt has ended, a higher number may well be the next one's.
    return lasts_until(job, at, job.key.attempt < key.attempt ? kRounding : kLingering) &&
           std::ranges::count(job.hosts, host_key(report.host), host_key) > 0;
  };
  return nearest(jobs, fits, latest_first);
}

/// The job that an epilog belongs to, which for a requeued job is the attempt before its number.
std::size_t find_ending(std::vector<Job>& jobs, const JobEvent& event) {
  const auto fits = [&](const Job& job) {
    if (!same_cluster(job.key, event.key) || !same_owner(job, event)) return false;
    if (job.key.attempt == event.key.attempt) return job.start <= event.at + kSkew;
    return job.key.attempt + 1 == event.key.attempt && job.start <= event.at &&
           lasts_until(job, event.at, kSkew);
  };
  const auto found = nearest(jobs, fits, [&](const Job& job) {
    return std::pair{job.start > event.at, abs(job.start - event.at)};
  });
  return found ? *found : append(jobs, event.key, event.at);
}

/// Whether a record of the scheduler's, which has the true times, is about this job.
bool is_account_of(const Job& job, const JobEvent& event) {
  if (!same_cluster(job.key, event.key) || !same_owner(job, event)) return false;
  if (!event.attempt_unknown && !same_attempt(job.key, event.key)) return false;
  const Time began = *event.began;
  if (abs(job.start - began) <= kRounding) return true;
  if (job.start > began) {
    // It was first heard of from a node, or from its epilog.
    const bool may_be_next = job.state_confirmed || (event.attempt_unknown && job.key.attempt > 0);
    return event.kind == JobEvent::Kind::kStarted
               ? !job.state_confirmed
               : job.start <= event.at + (may_be_next ? 0ms : kSkew);
  }
  // A job that is resized gets a new record with a later start.
  const bool went_on = !job.end || began + kRounding < *job.end;
  const bool same_name = event.name.empty() || job.name == event.name;
  return went_on && (job.start >= began - kSkew || (job.scheduled && same_name));
}

/// Where accounting does not count restarts: one more than an attempt that was cut short.
std::uint32_t attempt_after(const std::vector<Job>& jobs, const JobEvent& event) {
  const auto is_earlier = [&](const Job& job) {
    return same_cluster(job.key, event.key) && same_owner(job, event) && job.start < *event.began;
  };
  const auto previous = nearest(jobs, is_earlier, latest_first);
  if (!previous) return 0;
  const Job& job = jobs[*previous];
  const bool cut_short =
      job.state == "requeued" || job.state == "preempted" || job.state == "node_fail";
  return cut_short ? job.key.attempt + 1 : 0;
}

std::size_t find_accounted(std::vector<Job>& jobs, const JobEvent& event) {
  const auto found = nearest(
      jobs, [&](const Job& job) { return is_account_of(job, event); },
      [&](const Job& job) { return abs(job.start - *event.began); });
  if (found) return *found;
  JobKey key = event.key;
  if (event.attempt_unknown) key.attempt = attempt_after(jobs, event);
  return append(jobs, key, *event.began);
}

std::size_t find(std::vector<Job>& jobs, const JobEvent& event) {
  if (event.began) return find_accounted(jobs, event);
  if (event.kind == JobEvent::Kind::kEnded) return find_ending(jobs, event);
  const auto found = find_running(jobs, event.key, event, event.at, kRounding);
  return found ? *found : append(jobs, event.key, event.at);
}

void fill(std::string& field, const std::string& value) {
  if (!value.empty()) field = value;
}

void add_alias(Job& job, const std::string& alias) {
  const auto place = std::ranges::lower_bound(job.aliases, alias);
  const bool is_known = alias == job.key.id || (place != job.aliases.end() && *place == alias);
  if (!is_known) job.aliases.insert(place, alias);
}

void set_apart(Job& job) {
  const std::string claimed = job.key.id;
  job.key.id += '~' + (job.uid ? std::to_string(*job.uid) : job.user);
  add_alias(job, claimed);
}

void name(Job& job, const JobEvent& event) {
  // A file may know an array's task only as 57_3, and its own id may be heard of later.
  const bool has_better = job.scheduled && std::ranges::count(event.aliases, job.key.id) == 0;
  if (!has_better) job.key.id = event.key.id;
  const bool counts_attempts =
      event.began ? !event.attempt_unknown : event.kind == JobEvent::Kind::kStarted;
  if (job.key.cluster.empty() && counts_attempts) job.key.attempt = event.key.attempt;
  std::erase(job.aliases, job.key.id);
  for (const std::string& alias : event.aliases) add_alias(job, alias);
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
  if (job.state_confirmed) return;
  close(job, at);
  job.state = "requeued";
}

void end(Job& job, const JobEvent& event) {
  if (job.key.attempt < event.key.attempt) return mark_requeued(job, event.at);
  if (job.state_confirmed && !event.state_confirmed) return;
  if (event.state_confirmed && event.began) job.end.reset();
  close(job, event.at);
  // Only one of a job's epilogs may know how it ended.
  if (job.state == "running") job.state = "completed";
  fill(job.state, event.state);
  job.state_confirmed = event.state_confirmed;
}

/// What the scheduler's word on `job` means for the others.
void settle_namesakes(std::vector<Job>& namesakes, const Job& job) {
  const TimeRange life{job.start, job.end.value_or(kLatestTime)};
  for (Job& other : namesakes) {
    if (&other == &job || !same_cluster(other.key, job.key) || other.key.id != job.key.id) continue;
    if (!same_owner(other, job) && !other.scheduled) {
      if (ran_during(other, life)) set_apart(other);
    } else if (other.start <= job.start && (!other.end || is_given_up(other))) {
      if (other.key.attempt < job.key.attempt) mark_requeued(other, job.start);
    }
  }
}

bool names_job(const NodeReport& /*report*/, const Job& /*job*/) { return true; }

/// A job's first processes are often only its launcher's.
bool names_job(const UsageReport& report, const Job& job) {
  return report.last || !report.ranks.empty() || report.period.from > job.start;
}

template <typename Report>
std::size_t place(std::vector<Job>& namesakes, const Report& report) {
  const std::size_t known = namesakes.size();
  auto found = find_running(namesakes, report.job, report, report.period.from, kSkew);
  if (!found) found = find_on_host(namesakes, report);
  const auto index = found ? *found : append(namesakes, report.job, report.period.from);
  Job& job = namesakes[index];
  job.start = std::min(job.start, report.period.from);
  job.simulated |= report.simulated;
  if (!job.uid) job.uid = report.uid;
  if (job.name.empty() && names_job(report, job)) job.name = report.program;
  if (job.user.empty()) job.user = report.user;
  if (job.key.cluster.empty()) job.key.cluster = report.job.cluster;
  add_hosts(job, {report.host});

  // Where no scheduler names the owner, the id belongs to whoever had it first.
  const auto holds_id = [&](const Job& other) {
    return (other.scheduled || index == known) && same_cluster(other.key, job.key) &&
           !same_owner(other, job) && ran_during(other, report.period);
  };
  const bool claims_id = !job.scheduled && job.key.id == report.job.id;
  if (claims_id && std::ranges::any_of(namesakes, holds_id)) set_apart(job);
  return index;
}

}  // namespace

std::size_t apply(std::vector<Job>& namesakes, const JobEvent& event) {
  const auto index = find(namesakes, event);
  Job& job = namesakes[index];
  // The agents' idea of the end was only the end of a launch.
  if (!job.scheduled || (event.began && is_given_up(job))) reopen(job);
  name(job, event);
  job.scheduled = true;
  job.simulated |= event.simulated;
  job.start = std::min(job.start, event.began.value_or(event.at));
  if (event.uid) job.uid = event.uid;
  fill(job.key.cluster, event.key.cluster);
  fill(job.name, event.name);
  fill(job.user, event.user);
  fill(job.account, event.account);
  fill(job.partition, event.partition);
  add_hosts(job, event.hosts);
  if (event.kind == JobEvent::Kind::kEnded) end(job, event);
  settle_namesakes(namesakes, job);
  return index;
}

std::size_t apply(std::vector<Job>& namesakes, const NodeReport& report) {
  const auto index = place(namesakes, report);
  if (!namesakes[index].scheduled) reopen(namesakes[index]);
  return index;
}

std::size_t apply(std::vector<Job>& namesakes, const UsageReport& report) {
  const auto index = place(namesakes, report);
  Job& job = namesakes[index];
  if (!job.scheduled && is_given_up(job)) reopen(job);
  return index;
}

void apply(std::vector<Job>& jobs, const JobRoster& roster) {
  // A job that has only just started may have missed the roster.
  constexpr auto kTooYoung = 5s;
  std::map<std::string_view, std::uint32_t> attempts;
  for (const JobKey& key : roster.jobs) attempts[key.id] = key.attempt;
  for (Job& job : jobs) {
    if (job.end || !job.scheduled || job.key.cluster != roster.cluster) continue;
    const auto listed = attempts.find(job.key.id);
    if (listed != attempts.end()) {
      if (job.key.attempt < listed->second) mark_requeued(job, std::max(job.start, roster.at));
    } else if (job.start + kTooYoung < roster.at) {
      close(job, roster.at);
      job.state = "unknown";
    }
  }
}

std::optional<std::size_t> meant_by(const std::vector<Job>& namesakes, const std::string& id) {
  const auto is_meant = [&](const Job& job) {
    if (job.scheduled) return true;
    return job.key.id == id && std::ranges::none_of(namesakes, [&](const Job& other) {
             if (!other.scheduled) return false;
             if (!same_owner(other, job)) return ran_during(other, {job.start, job.start});
             return !job.key.cluster.empty() && other.key == job.key;
           });
  };
  return nearest(namesakes, is_meant,
                 [](const Job& job) { return std::pair{latest_first(job), ~job.key.attempt}; });
}

}  // namespace weft
