#include "collectors/scheduler/job_news.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace weft::scheduler {
namespace {

using formats::ListedJob;
using Kind = JobEvent::Kind;

bool is_one_of(const std::string& state, std::initializer_list<std::string_view> states) {
  return std::ranges::find(states, state) != states.end();
}

bool is_running(const ListedJob& job) {
  return is_one_of(job.state,
                   {"running", "configuring", "suspended", "stopped", "signaling", "resizing"});
}

/// The outcome is hidden until the nodes are free, and the restart count may have risen already.
bool is_finishing(const ListedJob& job) {
  return is_one_of(job.state, {"completing", "stage_out"});
}

bool is_waiting(const ListedJob& job) {
  return is_one_of(job.state,
                   {"pending", "requeue_hold", "requeue_fed", "resv_del_hold", "special_exit"});
}

/// A job that is cancelled in the queue is given a start, but no nodes.
bool has_started(const ListedJob& job) {
  return !is_waiting(job) && job.start && !job.hosts.empty();
}

JobEvent event_of(const ListedJob& job) {
  JobEvent event{.at = job.start.value_or(Time{}),
                 .key = {job.cluster, job.id, job.restarts.value_or(0)},
                 .name = job.name,
                 .user = job.user,
                 .uid = job.uid,
                 .account = job.account,
                 .partition = job.partition,
                 .hosts = job.hosts,
                 .began = job.start,
                 .attempt_unknown = !job.restarts};
  give_alias(event, job.alias);
  if (!is_running(job)) {
    event.kind = Kind::kEnded;
    event.at = std::max(event.at, job.end.value_or(event.at));
    event.state = job.state;
    event.state_confirmed = true;
  }
  return event;
}

void add_missing(std::vector<std::string>& to, const std::vector<std::string>& more) {
  std::set<std::string> all{to.begin(), to.end()};
  all.insert(more.begin(), more.end());
  to.assign(all.begin(), all.end());
}

/// The whole runs while any part does, and has gone well only if every part has.
void join(JobEvent& whole, const JobEvent& part) {
  add_missing(whole.hosts, part.hosts);
  add_missing(whole.aliases, part.aliases);
  whole.began = std::min(whole.began, part.began);
  whole.at = std::max(whole.at, part.at);
  if (whole.state == "completed") whole.state = part.state;
  if (whole.kind == Kind::kStarted || part.kind == Kind::kStarted) {
    whole.kind = Kind::kStarted;
    whole.at = whole.began.value_or(whole.at);
    whole.state.clear();
    whole.state_confirmed = false;
  }
}

class Collator {
 public:
  void add_job(const ListedJob& job) {
    JobEvent event = event_of(job);
    listed_.emplace(event.key.cluster, event.key.id);
    const bool has_left = !is_running(job) && !is_finishing(job) && !is_waiting(job);
    // A later attempt that never ran still shows that the earlier ones were requeued.
    if (has_started(job) ? !has_left : event.key.attempt > 0 || is_finishing(job)) {
      news_.in_queue.push_back(event.key);
    }
    if (is_finishing(job)) return;
    if (!has_started(job)) {
      ++news_.never_started;
      return;
    }
    if (job.alias.find('+') != std::string::npos) {
      if (JobEvent* whole = started_with(event.key, *job.start)) return join(*whole, event);
    }
    // Files that overlap have the same job twice.
    const auto [entry, is_new] =
        attempts_.try_emplace({*job.start, event.key.cluster, event.key.id}, event);
    if (!is_new && event.kind == Kind::kEnded) entry->second = std::move(event);
  }

  /// After all the jobs.
  void add_step(const ListedJob& step) {
    ++news_.steps;
    if (!has_started(step)) return;
    JobEvent event = event_of(step);
    if (listed_.contains({event.key.cluster, event.key.id})) return;
    event.name.clear();
    event.state_confirmed = false;
    const auto [entry, is_new] = pieced_.try_emplace(event.key, event);
    if (!is_new) join(entry->second, event);
  }

  JobNews finish() && {
    for (auto& [key, event] : attempts_) news_.events.push_back(std::move(event));
    for (auto& [key, event] : pieced_) news_.events.push_back(std::move(event));
    std::ranges::stable_sort(news_.events, {}, &JobEvent::began);
    news_.from_steps = pieced_.size();
    return std::move(news_);
  }

 private:
  /// Slurm starts a job's components together, but reads the clock for each.
  JobEvent* started_with(const JobKey& key, Time start) {
    constexpr std::chrono::seconds kApart{10};
    for (auto entry = attempts_.lower_bound({start - kApart, "", ""});
         entry != attempts_.end() && std::get<Time>(entry->first) <= start + kApart; ++entry) {
      const JobKey& other = entry->second.key;
      if (other.cluster == key.cluster && other.id == key.id) return &entry->second;
    }
    return nullptr;
  }

  JobNews news_;
  std::set<std::pair<std::string, std::string>> listed_;
  std::map<std::tuple<Time, std::string, std::string>, JobEvent> attempts_;
  std::map<JobKey, JobEvent> pieced_;
};

}  // namespace

void give_alias(JobEvent& event, const std::string& alias) {
  if (alias.empty()) return;
  event.aliases = {alias};
  const auto plus = alias.find('+');
  if (plus == std::string::npos) return;
  const std::string own = std::exchange(event.key.id, alias.substr(0, plus));
  if (own != event.key.id) add_missing(event.aliases, {own});
}

JobNews news_in(const std::vector<ListedJob>& records) {
  Collator collator;
  for (const ListedJob& record : records) {
    if (!record.is_step) collator.add_job(record);
  }
  for (const ListedJob& record : records) {
    if (record.is_step) collator.add_step(record);
  }
  return std::move(collator).finish();
}

}  // namespace weft::scheduler
