#include "collectors/scheduler/reconciler.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <set>
#include <utility>

#include "collectors/scheduler/job_news.h"
#include "runtime/files.h"

namespace weft::scheduler {
namespace {

using namespace std::chrono_literals;
using Scope = Source::Scope;

/// slurmdbd may hear of a job a while after it has ended.
constexpr auto kOverlap = 15min;
constexpr auto kFirstLookBack = 24h;
constexpr auto kRepeatEverything = 1h;

/// Only a cache: without it, more is asked and more is sent.
struct Memory {
  Time asked;
  Time repeated;
  std::set<std::size_t> told;  ///< Fingerprints.
  std::set<std::string> clusters;
};

Memory recall(const std::filesystem::path& path) {
  std::ifstream file{path};
  Memory memory;
  std::int64_t asked = 0;
  std::int64_t repeated = 0;
  std::size_t count = 0;
  file >> asked >> repeated >> count;
  for (std::size_t print = 0; count > 0 && file >> print; --count) memory.told.insert(print);
  if (!file || std::max(asked, repeated) > unix_ms(kLatestTime)) return {};
  for (std::string cluster; file >> cluster;) memory.clusters.insert(cluster);
  memory.asked = from_unix_ms(std::max<std::int64_t>(asked, 0));
  memory.repeated = from_unix_ms(std::max<std::int64_t>(repeated, 0));
  return memory;
}

void remember(const std::filesystem::path& path, const Memory& memory) {
  write_private_file(
      path,
      fmt::format("{} {} {}\n{}\n{}\n", unix_ms(memory.asked), unix_ms(memory.repeated),
                  memory.told.size(), fmt::join(memory.told, " "), fmt::join(memory.clusters, " ")),
      Durability::kCached);
}

std::string file_name(const Source& source) {
  std::string name = fmt::format("sync-{}-{}", source.name, source.cluster);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  return name;
}

std::size_t fingerprint(const JobEvent& event) {
  return std::hash<std::string>{}(fmt::format("{}/{}/{}/{}/{}/{}/{}/{}/{}", event.key.cluster,
                                              event.key.id, event.key.attempt, unix_ms(event.at),
                                              event.state, event.name, event.account,
                                              event.partition, fmt::join(event.hosts, ",")));
}

/// One for each cluster, even if its queue is empty.
std::vector<Record> rosters_of(const std::set<std::string>& clusters, const JobNews& news,
                               Time at) {
  std::vector<Record> rosters;
  for (const std::string& cluster : clusters) {
    JobRoster roster{cluster, at};
    std::ranges::copy_if(news.in_queue, std::back_inserter(roster.jobs),
                         [&](const JobKey& key) { return key.cluster == cluster; });
    rosters.emplace_back(std::move(roster));
  }
  return rosters;
}

}  // namespace

void send_in_batches(const std::vector<JobEvent>& events, const RecordSink& sink) {
  constexpr std::size_t kMostEvents = 100;
  constexpr std::size_t kMostHosts = 100'000;
  std::vector<Record> batch;
  std::size_t hosts = 0;
  for (const JobEvent& event : events) {
    batch.emplace_back(event);
    hosts += event.hosts.size();
    if (batch.size() < kMostEvents && hosts < kMostHosts) continue;
    sink(std::exchange(batch, {}));
    hosts = 0;
  }
  if (!batch.empty()) sink(std::move(batch));
}

Reconciled reconcile(const Source& source, const std::filesystem::path& directory,
                     std::optional<Time> since, Time now, bool only_ended, const RecordSink& sink) {
  const auto path = directory / file_name(source);
  Memory before = recall(path);
  const Time usual =
      before.asked == Time{} ? now - kFirstLookBack : std::min(before.asked, now) - kOverlap;
  if (since || abs(now - before.repeated) > kRepeatEverything) {
    before.told.clear();
    before.repeated = now;
  }
  formats::JobListing listing = source.list(since.value_or(usual));

  Memory after{.asked = now, .repeated = before.repeated};
  for (formats::ListedJob& job : listing.jobs) {
    if (job.cluster.empty()) job.cluster = source.cluster;
    after.clusters.insert(job.cluster);
  }
  after.clusters.insert(source.cluster);
  after.clusters.erase("");
  // An empty queue does not say whose it is.
  if (after.clusters.empty()) after.clusters = before.clusters;

  JobNews news = news_in(listing.jobs);
  Reconciled result{.clusters = {after.clusters.begin(), after.clusters.end()},
                    .warnings = std::move(listing.warnings)};
  std::erase_if(news.events, [&](const JobEvent& event) {
    ++(event.kind == JobEvent::Kind::kEnded ? result.ended : result.running);
    if (only_ended && event.kind != JobEvent::Kind::kEnded) return true;
    const std::size_t print = fingerprint(event);
    after.told.insert(print);
    return before.told.contains(print);
  });
  result.news = news.events.size();
  send_in_batches(news.events, sink);
  // A record that could not be read may be of a job that is running.
  result.knows_all_running = source.scope == Scope::kWholeQueue && result.warnings.empty();
  if (result.knows_all_running && !after.clusters.empty())
    sink(rosters_of(after.clusters, news, now));
  if (source.scope == Scope::kPartOfQueue) {
    result.warnings.emplace_back("PrivateData hides other users' jobs; run this as SlurmUser");
  }
  remember(path, after);
  return result;
}

}  // namespace weft::scheduler
