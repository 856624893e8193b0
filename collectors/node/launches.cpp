#include "collectors/node/launches.h"

#include <algorithm>

#include "collectors/node/user_name.h"
#include "runtime/log.h"

namespace weft::node {
namespace {

using reader::Allowance;

/// For each rank in each report; the smaller edges are summed by blocks of ranks.
constexpr std::size_t kMostPeers = 256;
constexpr std::size_t kUserAllowance = 256 << 20;
constexpr std::size_t kNodeAllowance = 4 * kUserAllowance;
/// Far enough below the largest batch that one more rank cannot pass it.
constexpr std::size_t kFullBatch = 16 << 20;
/// How far back a rank may date its start.
constexpr std::chrono::days kOldestStart{30};

std::size_t weight(const RankActivity& activity) {
  constexpr std::size_t kItem = 64;
  std::size_t bytes = kItem * (1 + activity.calls.size() + activity.peers.size() +
                               activity.collectives.size() + activity.variables.size());
  for (const CallTotals& calls : activity.calls) bytes += calls.sizes.size() * sizeof(SizeTotals);
  for (const auto& collective : activity.collectives) {
    bytes += collective.group.size() * sizeof(RankRun);
  }
  return bytes;
}

}  // namespace

Launches::Launches(std::string host, Ship ship)
    : host_(std::move(host)),
      ship_(std::move(ship)),
      node_allowance_(std::make_shared<Allowance>(kNodeAllowance)) {}

std::shared_ptr<Allowance> Launches::allowance_of(std::uint32_t uid) {
  std::erase_if(user_allowances_, [](const auto& user) { return user.second.expired(); });
  auto allowance = user_allowances_[uid].lock();
  if (!allowance) allowance = std::make_shared<Allowance>(kUserAllowance, node_allowance_);
  user_allowances_[uid] = allowance;
  return allowance;
}

Launches::Ticket Launches::admit(std::uint32_t uid, int segment, bool resumed, Time now) {
  auto memory = std::make_unique<MappedSegment>(segment);
  auto reader = std::make_unique<reader::SegmentReader>(memory->view(), allowance_of(uid));
  if (resumed) reader->collect(std::chrono::steady_clock::now());
  const reader::RankIdentity& rank = reader->identity();
  const auto [place, is_new] = launches_.try_emplace({uid, rank.job, rank.step, rank.world_size});
  if (is_new) {
    const Time from = resumed ? now : std::clamp<Time>(rank.started, now - kOldestStart, now);
    place->second.blank = {.job = rank.job,
                           .step = rank.step,
                           .host = host_,
                           .uid = uid,
                           .user = user_name(uid),
                           .program = rank.program,
                           .library = rank.library,
                           .world_size = rank.world_size,
                           .period = {from, from}};
  }
  log::debug("rank {} of job {} is here", rank.rank, rank.job.id);
  auto ticket = std::make_shared<const Presence>(Presence{rank.job, rank.rank});
  place->second.members.push_back({std::move(memory), std::move(reader), ticket, {}, resumed});
  return ticket;
}

void Launches::report(Time now, bool ended_only) {
  const auto has_gone = [](const Member& member) { return member.presence.expired(); };
  for (auto& [key, launch] : launches_) {
    for (Member& member : launch.members) {
      if (!member.gone && has_gone(member)) member.gone = std::chrono::steady_clock::now();
    }
    if (ended_only && !std::ranges::all_of(launch.members, has_gone)) continue;
    report(launch, now);
    std::erase_if(launch.members, has_gone);
  }
  std::erase_if(launches_, [](const auto& launch) { return launch.second.members.empty(); });
  flush();
}

void Launches::report(Launch& launch, Time now) {
  TimeRange& period = launch.blank.period;
  // Never empty, and in order even if the clock was set back.
  period.to = std::max(now, period.from + Milliseconds{1});
  NodeReport part = launch.blank;
  for (auto& [memory, reader, presence, gone, has_missed_some] : launch.members) {
    // Only a launch too large for one batch comes in several parts.
    if (batch_bytes_ >= kFullBatch) {
      if (!part.ranks.empty()) batch_.emplace_back(std::exchange(part, launch.blank));
      flush();
    }
    RankActivity& activity =
        part.ranks.emplace_back(reader->collect(gone.value_or(std::chrono::steady_clock::now())));
    activity.has_gaps |= std::exchange(has_missed_some, false);
    cap_peers(activity.peers, part.world_size, kMostPeers);
    std::ranges::move(reader->take_controls(), std::back_inserter(part.controls));
    if (gone) {
      activity.state = reader->finished() ? RankState::kFinished : RankState::kLost;
    }
    batch_bytes_ += weight(activity);
    if (!reader->trouble().empty() && !std::exchange(launch.warned, true)) {
      log::warning("job {} lacks part of the segment of rank {}: {}", part.job.id, activity.rank,
                   reader->trouble());
    }
  }
  batch_.emplace_back(std::move(part));
  period.from = period.to;
}

void Launches::flush() {
  if (!batch_.empty()) ship_(std::exchange(batch_, {}));
  batch_bytes_ = 0;
}

}  // namespace weft::node
