#include "analysis/congestion/episode_book.h"

#include <algorithm>
#include <set>

namespace weft::analysis {
namespace {

using namespace std::chrono_literals;

/// Two sweeps at the usual interval, or one slow one.
constexpr Milliseconds kShortestEpisode = 1500ms;
constexpr Milliseconds kLongestPause = 5s;
constexpr Milliseconds kVictimsPause = 1500ms;
/// A tree is told again when its victims or main culprit change, or its loss does by this factor;
/// but not more often than the first time here, nor more seldom than the second.
constexpr double kLargeChange = 1.5;
constexpr Milliseconds kShortestState = 2s;
constexpr Milliseconds kLongestState = 1min;
/// The largest culprit caused the tree, and so did any other with this share.
constexpr double kCausingShare = 0.2;

EpisodeJob& part_of(Episode& episode, const JobKey& job, TimeRange interval) {
  auto found = std::ranges::lower_bound(episode.jobs, job, {}, &EpisodeJob::job);
  if (found == episode.jobs.end() || found->job != job)
    found = episode.jobs.insert(found, {.job = job, .during = interval});
  found->during.to = interval.to;
  return *found;
}

void extend(Episode& episode, const CongestionTree& tree, TimeRange interval) {
  const Seconds length = interval.length();
  episode.during.to = interval.to;
  episode.lost_bytes += tree.lost * length.count();
  if (tree.lost >= episode.peak.lost) {
    episode.peak = tree;
    episode.peak_at = interval.to;
  }
  for (const Culprit& culprit : tree.culprits) {
    EpisodeJob& part = part_of(episode, culprit.job, interval);
    part.carried += length * culprit.share;
    part.basis = std::min(part.basis, culprit.basis);
    if (&culprit == tree.culprits.data() || culprit.share >= kCausingShare) part.caused += length;
  }
  for (const Victim& victim : tree.victims) {
    EpisodeJob& part = part_of(episode, victim.job, interval);
    part.suffered += length;
    part.lost += length * victim.loss;
  }
}

bool is_news(const StandingTree& told, const StandingTree& latest) {
  const auto outline = [](const CongestionTree& tree) {
    std::set<JobKey> victims;
    for (const Victim& victim : tree.victims) victims.insert(victim.job);
    const Culprit main = tree.culprits.empty() ? Culprit{} : tree.culprits[0];
    return std::tuple{tree.kind, main.job, main.basis, std::move(victims)};
  };
  const auto [less, more] = std::minmax(told.tree.lost, latest.tree.lost);
  const Milliseconds age = latest.at - told.at;
  return age >= kLongestState ||
         (age >= kShortestState &&
          (more > kLargeChange * less || outline(told.tree) != outline(latest.tree)));
}

}  // namespace

/// A victim that pauses to compute loses nothing just then, but stays listed for a moment.
void EpisodeBook::keep_recent_victims(Entry& entry) {
  std::vector<Victim>& listed = entry.latest.tree.victims;
  const Time now = entry.latest.at;
  for (const Victim& victim : listed) entry.victims[victim.job] = {now, victim};
  std::erase_if(entry.victims,
                [&](const auto& seen) { return now - seen.second.first > kVictimsPause; });
  for (const auto& [job, seen] : entry.victims) {
    if (seen.first != now) listed.push_back(seen.second);
  }
  std::ranges::stable_sort(listed, std::greater{}, &Victim::loss);
}

EpisodeNews EpisodeBook::observe(TimeRange interval, std::span<const Sighting> sightings) {
  EpisodeNews news;
  for (const auto& [tree, faint] : sightings) {
    const auto known = entries_.find(tree.root);
    if (faint && (known == entries_.end() || !known->second.told)) continue;
    Entry& entry = entries_[tree.root];
    if (entry.episode.fabric.empty()) entry.episode = {.fabric = fabric_, .during = interval};
    extend(entry.episode, tree, interval);
    entry.latest = {entry.episode.during.from, interval.to, tree};
    keep_recent_victims(entry);
    if (entry.episode.during.length() < kShortestEpisode) continue;
    news.episodes.push_back(entry.episode);
    if (entry.told && !is_news(*entry.told, entry.latest)) continue;
    entry.told = news.states.emplace_back(entry.latest);
  }
  std::erase_if(entries_, [&](const auto& keyed) {
    const Entry& entry = keyed.second;
    const Milliseconds absent = interval.to - entry.episode.during.to;
    if (!entry.told) return absent > Milliseconds{};
    if (absent <= std::max(kLongestPause, interval.length() * 3 / 2)) return false;
    news.episodes.emplace_back(entry.episode).open = false;
    return true;
  });
  return news;
}

EpisodeNews EpisodeBook::close_all() {
  EpisodeNews news;
  for (auto& [root, entry] : entries_) {
    if (entry.told) news.episodes.emplace_back(std::move(entry.episode)).open = false;
  }
  entries_.clear();
  return news;
}

std::vector<StandingTree> EpisodeBook::standing() const {
  std::vector<StandingTree> trees;
  for (const auto& [root, entry] : entries_) {
    if (entry.told) trees.push_back(entry.latest);
  }
  // A tree that was not seen in the latest interval costs nothing just now.
  std::ranges::stable_sort(trees, std::greater{}, [](const StandingTree& standing) {
    return std::pair{standing.at, standing.tree.lost};
  });
  return trees;
}

}  // namespace weft::analysis
