#include "daemon/diagnosis_log.h"

#include <bit>
#include <utility>

#include "runtime/log.h"
#include "storage/congestion_store.h"
#include "storage/event_store.h"
#include "storage/share_store.h"

namespace weft::daemon {
namespace {

// For each fabric.
constexpr std::size_t kMostEpisodes = 20'000;
constexpr std::size_t kMostStates = 20'000;
constexpr std::size_t kMostTolls = 200'000;
constexpr std::size_t kMostShareEntries = 4'000'000;
constexpr std::size_t kMostSlices = 10'000;

}  // namespace

void DiagnosisLog::count_drop() {
  if (std::has_single_bit(++dropped_))
    log::error("findings of diagnosis dropped while the database was down: {}", dropped_);
}

void DiagnosisLog::add(const std::string& fabric, analysis::EpisodeNews news) {
  const std::lock_guard lock{mutex_};
  Unstored& unstored = gathered_[fabric];
  for (Episode& episode : news.episodes) {
    const std::pair identity{episode.during.from, episode.peak.root};
    unstored.episodes[identity] = std::move(episode);
  }
  for (StandingTree& state : news.states) unstored.states.push_back(std::move(state));
  for (; unstored.episodes.size() > kMostEpisodes; count_drop())
    unstored.episodes.erase(unstored.episodes.begin());
  for (; unstored.states.size() > kMostStates; count_drop()) unstored.states.pop_front();
}

void DiagnosisLog::add(const std::string& fabric, Time until, const std::map<JobKey, Toll>& tolls) {
  const std::lock_guard lock{mutex_};
  Unstored& unstored = gathered_[fabric];
  unstored.tolled_until = until;
  for (const auto& [job, toll] : tolls) {
    if (unstored.tolls.size() < kMostTolls || unstored.tolls.contains(job)) {
      unstored.tolls[job] += toll;
    } else {
      count_drop();
    }
  }
}

void DiagnosisLog::add(const std::string& fabric, std::shared_ptr<const PortShares> slice) {
  const std::lock_guard lock{mutex_};
  Unstored& unstored = gathered_[fabric];
  unstored.share_entries += slice->entries.size() + slice->jobs.size();
  unstored.slices.push_back(std::move(slice));
  for (; unstored.share_entries > kMostShareEntries || unstored.slices.size() > kMostSlices;
       count_drop()) {
    const PortShares& oldest = *unstored.slices.front();
    unstored.share_entries -= oldest.entries.size() + oldest.jobs.size();
    unstored.slices.pop_front();
  }
}

void DiagnosisLog::add_crossing(const std::string& fabric, PortId link, Time at,
                                std::set<JobKey> jobs) {
  if (jobs.empty()) return;
  const std::lock_guard lock{mutex_};
  auto& crossings = gathered_[fabric].crossings;
  crossings[{at, link}].merge(jobs);
  for (; crossings.size() > kMostStates; count_drop()) crossings.erase(crossings.begin());
}

void DiagnosisLog::add_span(const std::string& fabric, TimeRange diagnosed) {
  const std::lock_guard lock{mutex_};
  auto& spans = gathered_[fabric].spans;
  spans[diagnosed.from] = diagnosed.to;
  for (; spans.size() > kMostSlices; count_drop()) spans.erase(spans.begin());
}

std::size_t DiagnosisLog::flush() {
  const std::lock_guard one_at_a_time{flushing_};
  store_attempted();
  std::unique_lock lock{mutex_};
  attempted_ = std::exchange(gathered_, {});
  lock.unlock();
  return store_attempted();
}

std::size_t DiagnosisLog::store_attempted() {
  std::size_t tolls = 0;
  for (; !attempted_.empty(); attempted_.erase(attempted_.begin())) {
    const std::string& fabric = attempted_.begin()->first;
    const Unstored& unstored = attempted_.begin()->second;
    std::vector<JobKey> unknown;
    try {
      unknown = database_.transact([&](storage::Connection& sql) {
        for (const auto& [identity, episode] : unstored.episodes)
          storage::store_episode(sql, episode);
        for (const StandingTree& state : unstored.states) storage::store_state(sql, fabric, state);
        for (const auto& [from, to] : unstored.spans) storage::store_span(sql, fabric, {from, to});
        for (const auto& [when, jobs] : unstored.crossings)
          storage::store_link_jobs(sql, fabric, {{when.second, jobs}}, when.first);
        for (const auto& slice : unstored.slices) storage::store_shares(sql, fabric, *slice);
        return storage::add_tolls(sql, fabric, unstored.tolled_until, unstored.tolls);
      });
    } catch (const storage::SqlError&) {
      attempted_.erase(attempted_.begin());
      throw;
    }
    // After an outage, a job's start may still be in its sender's spool.
    const std::lock_guard lock{mutex_};
    for (const JobKey& job : unknown) {
      Unstored& later = gathered_[fabric];
      later.tolled_until = std::max(later.tolled_until, unstored.tolled_until);
      later.tolls[job] += unstored.tolls.at(job);
    }
    tolls += unstored.tolls.size();
  }
  return tolls;
}

}  // namespace weft::daemon
