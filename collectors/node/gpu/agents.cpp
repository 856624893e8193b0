#include "collectors/node/gpu/agents.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "collectors/node/gpu/segment_reader.h"
#include "collectors/node/user_name.h"

namespace weft::node {
namespace {

using reader::Allowance;

constexpr std::size_t kUserAllowance = 128 << 20;
/// How far back an agent may date its start.
constexpr std::chrono::days kOldestStart{30};

/// A process may send for another, so a tag is looked up among all the job's on this host.
void name_communicators(gpu::Activity& activity) {
  std::map<std::uint64_t, gpu::CommunicatorId> ids;
  for (const gpu::Member& member : activity.members) {
    ids[segment::gpu::tag_of(member.key.communicator)] = member.key.communicator;
  }
  activity.dropped += std::erase_if(activity.network, [&](const gpu::NetworkBytes& row) {
    return !ids.contains(row.key.seat.communicator);
  });
  for (gpu::NetworkBytes& row : activity.network)
    row.key.seat.communicator = ids[row.key.seat.communicator];
}

}  // namespace

GpuAgents::GpuAgents(std::string host, Launches::Ship ship, Numbers numbers)
    : host_(std::move(host)),
      ship_(std::move(ship)),
      numbers_(std::move(numbers)),
      node_allowance_(std::make_shared<Allowance>(4 * kUserAllowance)) {}

GpuAgents::~GpuAgents() = default;

bool GpuAgents::takes(int segment) { return GpuSegmentReader::recognises(segment); }

std::shared_ptr<Allowance> GpuAgents::allowance_of(std::uint32_t uid) {
  std::erase_if(user_allowances_, [](const auto& user) { return user.second.expired(); });
  if (auto known = user_allowances_[uid].lock()) return known;
  auto allowance = std::make_shared<Allowance>(kUserAllowance, node_allowance_);
  user_allowances_[uid] = allowance;
  return allowance;
}

Launches::Ticket GpuAgents::admit(std::uint32_t uid, pid_t pid, int segment, bool resumed,
                                  Time now) {
  auto reader = std::make_unique<GpuSegmentReader>(segment, pid, allowance_of(uid), numbers_);
  if (gpu::Activity reported; resumed) reader->collect(reported, RankState::kRunning);
  const auto [place, is_new] = groups_.try_emplace({uid, reader->job()});
  if (is_new) {
    const Time from = resumed ? now : std::clamp<Time>(reader->started(), now - kOldestStart, now);
    place->second.blank = {reader->job(),     host_,       uid, user_name(uid),
                           reader->program(), {from, from}};
  }
  auto ticket = std::make_shared<const Launches::Presence>(Launches::Presence{reader->job()});
  place->second.agents.push_back({std::move(reader), ticket});
  return ticket;
}

void GpuAgents::report(Time now, bool ended_only) {
  const auto has_gone = [](const Agent& agent) { return agent.presence.expired(); };
  std::vector<Record> records;
  for (auto& [key, group] : groups_) {
    if (ended_only && !std::ranges::all_of(group.agents, has_gone)) continue;
    add_reports(group, now, records);
    std::erase_if(group.agents, has_gone);
  }
  std::erase_if(groups_, [](const auto& group) { return group.second.agents.empty(); });
  if (!records.empty()) ship_(std::move(records));
}

void GpuAgents::add_reports(Group& group, Time now, std::vector<Record>& records) {
  std::map<gpu::Source, gpu::Activity> activities;
  for (const auto& [reader, presence] : group.agents) {
    const RankState ended = reader->finished() ? RankState::kFinished : RankState::kLost;
    reader->collect(activities[reader->source()], presence.expired() ? ended : RankState::kRunning);
  }
  // Attribution takes one list of a job's processes from each host, so one report has them all.
  std::vector<gpu::Member>& members = activities.begin()->second.members;
  for (auto& [source, activity] : activities | std::views::drop(1)) {
    std::ranges::move(std::exchange(activity.members, {}), std::back_inserter(members));
  }

  TimeRange& period = group.blank.period;
  // Never empty, and in order even if the clock was set back.
  period.to = std::max(now, period.from + Milliseconds{1});
  for (auto& [source, activity] : activities) {
    activity.source = source;
    name_communicators(activity);
    consolidate(activity);
    GpuReport report = group.blank;
    report.activity = std::make_shared<const gpu::Activity>(std::move(activity));
    records.emplace_back(std::move(report));
  }
  period.from = period.to;
}

}  // namespace weft::node
