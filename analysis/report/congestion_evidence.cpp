#include "analysis/report/congestion_evidence.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "model/job_veil.h"
#include "model/wording.h"

namespace weft::analysis {
namespace {

/// The job's part in the episodes at one root.
struct Involvement {
  const Episode* worst = nullptr;
  std::size_t episodes = 0;
  TimeRange during{kLatestTime, Time{}};
  bool open = false;
  Seconds present{};
  Seconds carried{};
  Seconds lost{};
  std::map<JobKey, Seconds> others;  ///< What its victims lost to it, or its culprits carried.
};

/// The part of the other job's time in an episode that falls within `own`.
double overlap(TimeRange own, TimeRange other) {
  const Milliseconds both = std::min(own.to, other.to) - std::max(own.from, other.from);
  if (both < Milliseconds{}) return 0;
  return other.length() > Milliseconds{} ? Seconds{both} / other.length() : 1;
}

void add(Involvement& sum, const Episode& episode, const EpisodeJob& own, Evidence::Kind kind) {
  if (!sum.worst || episode.lost_bytes > sum.worst->lost_bytes) sum.worst = &episode;
  ++sum.episodes;
  sum.during = {std::min(sum.during.from, own.during.from), std::max(sum.during.to, own.during.to)};
  sum.open |= episode.open && own.during.to == episode.during.to;
  const Seconds present = std::max({Seconds{own.during.length()}, own.caused, own.suffered});
  sum.present += present;
  sum.carried += own.carried;
  sum.lost += own.lost;
  for (const EpisodeJob& other : episode.jobs) {
    const double part = overlap(own.during, other.during);
    if (other.job == own.job || part == 0) continue;
    if (kind == Evidence::Kind::kSuffered && other.caused > Seconds{}) {
      sum.others[other.job] += other.carried * part;
    } else if (kind == Evidence::Kind::kCaused && other.suffered > Seconds{}) {
      sum.others[other.job] += other.lost * part * std::min(1.0, own.carried / present);
    }
  }
}

/// Whether another of the episode's culprits is one to whom the job lost much of its time. A root's
/// largest sender is never listed as its victim, so nothing else would say where that was.
bool shared_with_own_culprit(const JobFile& file, const Episode& episode) {
  constexpr double kLeastLoss = 0.05;
  for (const Toll& toll : file.tolls) {
    for (const EpisodeJob& other : episode.jobs) {
      const auto blame = toll.culprits.find(other.job);
      if (other.caused > Seconds{} && blame != toll.culprits.end() &&
          blame->second.lost > kLeastLoss * toll.watched)
        return true;
    }
  }
  return false;
}

std::string describe_root(const Involvement& part) {
  const CongestionTree& tree = part.worst->peak;
  const std::string link =
      fmt::format("{} port {} to {}", tree.name, tree.root.port, tree.peer_name);
  const std::string times = part.episodes > 1 ? fmt::format(", {} times", part.episodes) : "";
  switch (tree.kind) {
    case RootKind::kIncast:
      return "An incast on the link from " + link + times;
    case RootKind::kSlowReceiver:
      return fmt::format("The slow receiver {} at {} port {}{}", tree.peer_name, tree.name,
                         tree.root.port, times);
    case RootKind::kDegradedLink:
      return "The degraded link from " + link + times;
    case RootKind::kOversubscribed:
      break;
  }
  return (tree.uneven ? "Uneven routes overfilled the link from " : "A full link from ") + link +
         times;
}

std::string describe_suffering(const Involvement& part, const JobKey& own,
                               const std::vector<JobKey>& culprits) {
  std::vector<std::string> senders;
  senders.reserve(culprits.size());
  for (const JobKey& job : culprits) {
    senders.push_back(
        fmt::format("{} ({})", job.id, percent(std::min(1.0, part.others.at(job) / part.present))));
  }
  const auto& victims = part.worst->peak.victims;
  const auto victim = std::ranges::find(victims, own, &Victim::job);
  const bool bystander = victim != victims.end() && !victim->crosses_root;
  return fmt::format(
      "{}.{}{}", describe_root(part),
      senders.empty() ? "" : " The traffic was from " + name_jobs(senders) + ".",
      bystander ? " This job does not cross it: the jam backed up into its paths." : "");
}

std::string describe_causing(const Involvement& part, const std::vector<JobKey>& victims) {
  std::vector<std::string> ids;
  ids.reserve(victims.size());
  for (const JobKey& job : victims) ids.push_back(job.id);
  return fmt::format(
      "{}. {} of the traffic was this job's{}.", describe_root(part),
      percent(std::min(1.0, part.carried / part.present)),
      ids.empty() ? ", and no other job suffered" : ", which slowed " + name_jobs(ids));
}

}  // namespace

std::vector<Evidence> congestion_evidence(const JobFile& file) {
  using Kind = Evidence::Kind;
  std::map<std::tuple<Kind, std::string, PortId>, Involvement> parts;
  for (const Episode& episode : file.episodes) {
    const auto own = std::ranges::find(episode.jobs, file.job.key, &EpisodeJob::job);
    if (own == episode.jobs.end()) continue;
    const auto add_as = [&](Kind kind) {
      add(parts[{kind, episode.fabric, episode.peak.root}], episode, *own, kind);
    };
    // Whoever sends into a fault has not caused it. On a shared link, a job is often both.
    const bool is_fault = episode.peak.kind == RootKind::kDegradedLink ||
                          episode.peak.kind == RootKind::kSlowReceiver;
    const bool filled = own->caused > Seconds{};
    const bool held_back = filled && (is_fault || shared_with_own_culprit(file, episode));
    if (own->suffered > Seconds{} || held_back) add_as(Kind::kSuffered);
    if (filled && !is_fault) add_as(Kind::kCaused);
  }
  std::vector<std::pair<std::pair<Seconds, double>, Evidence>> weighed;
  for (const auto& [key, part] : parts) {
    const auto& [kind, fabric, root] = key;
    Evidence item{.kind = kind, .fabric = fabric, .from = part.during.from, .port = root};
    if (!part.open || file.job.end) item.to = part.during.to;
    item.lost = kind == Kind::kSuffered ? part.lost : Seconds{};
    for (const auto& [job, time] : part.others) {
      item.jobs.push_back(job);
      if (kind == Kind::kCaused) *item.lost += time;
    }
    std::ranges::stable_sort(item.jobs, std::greater{},
                             [&others = part.others](const JobKey& job) { return others.at(job); });
    item.message = kind == Kind::kSuffered ? describe_suffering(part, file.job.key, item.jobs)
                                           : describe_causing(part, item.jobs);
    const std::pair weight{*item.lost, part.worst->lost_bytes};
    // A tree does not say what it cost its own main sender.
    if (kind == Kind::kSuffered && part.lost <= Seconds{}) item.lost.reset();
    weighed.emplace_back(weight, item);
  }
  std::ranges::stable_sort(weighed, std::greater{}, [](const auto& each) { return each.first; });
  std::vector<Evidence> evidence;
  evidence.reserve(weighed.size());
  for (auto& [weight, item] : weighed) evidence.push_back(std::move(item));
  return evidence;
}

}  // namespace weft::analysis
