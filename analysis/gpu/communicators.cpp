#include "analysis/gpu/communicators.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace weft::gpu {
namespace {

/// A process with an unknown GPU is named by its rank in its largest communicator, so that it has
/// one name in all of them. One that has several ranks there must keep each rank's own number.
std::map<std::uint32_t, Rank> ranks_by_process(const std::vector<Member>& members) {
  std::map<std::uint32_t, const Member*> largest;
  std::set<std::uint32_t> ambiguous;
  for (const Member& member : members) {
    const Member*& kept = largest[member.pid];
    if (kept != nullptr && kept->key.communicator == member.key.communicator) {
      ambiguous.insert(member.pid);
    }
    if (kept == nullptr || member.size > kept->size) kept = &member;
  }
  std::map<std::uint32_t, Rank> ranks;
  for (const auto& [pid, member] : largest) {
    if (pid != 0 && !ambiguous.contains(pid)) ranks[pid] = member->key.rank;
  }
  return ranks;
}

/// The ids under which a source's communicators are gathered, where those are not its own.
using Aliases = std::map<Seat, CommunicatorId>;

/// A log does not give the id of a communicator that was split from another, and an old one gives
/// none. It then belongs to a live one of that size with that rank on that host.
Aliases match_with_live(const Communicators& communicators, const HostActivity& log) {
  Aliases aliases;
  std::set<Seat> taken;
  for (const Member& member : log.activity.members) taken.insert(member.key);
  for (const Member& member : log.activity.members) {
    const auto own = communicators.find(member.key.communicator);
    if (own != communicators.end() && own->second.live) continue;
    for (const auto& [id, other] : communicators) {
      if (!other.live || other.size != member.size ||
          other.end_of(member.key.rank).host != log.host)
        continue;
      if (!taken.insert({id, member.key.rank}).second) continue;
      aliases[member.key] = id;
      break;
    }
  }
  return aliases;
}

CommunicatorId id_of(const Seat& seat, const Aliases& aliases) {
  const auto alias = aliases.find(seat);
  return alias == aliases.end() ? seat.communicator : alias->second;
}

void learn_channels(Communicator& communicator, const Member& member) {
  const auto channel_of = [&](Rank rank, std::size_t number) -> Channel& {
    std::vector<Channel>& channels = communicator.channels[rank];
    channels.resize(std::max(channels.size(), number + 1));
    return channels[number];
  };
  for (std::size_t number = 0; number < member.channels.size(); ++number) {
    const auto& [ring_next, tree, ring] = member.channels[number];
    channel_of(member.key.rank, number).tree = tree;
    if (ring_next) channel_of(member.key.rank, number).ring_next = ring_next;
    // The last rank of a ring that is cut short may itself be cut.
    const std::size_t spare = ring.size() == communicator.size ? 0 : 2;
    for (std::size_t i = 0; i + spare < ring.size(); ++i) {
      channel_of(ring[i], number).ring_next = ring[(i + 1) % ring.size()];
    }
  }
  communicator.nvlink_bandwidth = std::max(communicator.nvlink_bandwidth, member.nvlink_bandwidth);
}

void seat_members(Communicators& communicators, const HostActivity& source,
                  const Aliases& aliases) {
  const auto process_ranks = ranks_by_process(source.activity.members);
  for (const Member& member : source.activity.members) {
    if (member.key.communicator == kNoCommunicator) continue;
    Communicator& communicator = communicators[id_of(member.key, aliases)];
    if (communicator.size == 0) communicator.size = member.size;
    if (member.size != communicator.size) continue;
    if (communicator.name.empty()) communicator.name = member.name;
    if (communicator.world_ranks.empty()) communicator.world_ranks = member.world_ranks;
    communicator.hosts = std::max(communicator.hosts, member.hosts);
    communicator.live |= !is_imported(source.activity.source);
    learn_channels(communicator, member);

    const auto process = process_ranks.find(member.pid);
    const Rank name = process != process_ranks.end() ? process->second
                                                     : communicator.end_of(member.key.rank).number;
    End& end =
        communicator.places.try_emplace(member.key.rank, End{source.host, End::Kind::kRank, name})
            .first->second;
    if (end.kind == End::Kind::kRank && member.gpu) {
      end = {end.host, End::Kind::kGpu, static_cast<std::uint32_t>(*member.gpu)};
    }
  }
}

/// Only rank 0 logs what NCCL chose, and every rank does the same.
void share_choices(std::vector<Calls>& calls) {
  std::map<std::pair<std::string, std::uint8_t>, Calls::Key> choices;
  for (const Calls& row : calls) {
    if (!row.key.algorithm.empty()) choices[{row.key.operation, row.key.sizes}] = row.key;
  }
  for (Calls& row : calls) {
    const auto choice = choices.find({row.key.operation, row.key.sizes});
    if (!row.key.algorithm.empty() || choice == choices.end()) continue;
    row.key.algorithm = choice->second.algorithm;
    row.key.protocol = choice->second.protocol;
    row.key.channels = choice->second.channels;
  }
}

/// Keeps of the calls at Stage::kCalled only those that were never seen scheduled.
void count_once(std::vector<Calls>& calls) {
  const auto kind_of = [](const Calls& row) {
    return std::tuple{row.key.seat.rank, row.key.operation, row.key.partner, row.key.sizes};
  };
  std::map<decltype(kind_of({})), Tally> scheduled;
  for (const Calls& row : calls) {
    if (row.key.stage == Stage::kScheduled) scheduled[kind_of(row)] += row.tally;
  }
  for (Calls& row : calls) {
    if (row.key.stage != Stage::kCalled) continue;
    const Tally seen = scheduled[kind_of(row)];
    row.tally.count -= std::min(row.tally.count, seen.count);
    row.tally.bytes -= std::min(row.tally.bytes, seen.bytes);
  }
  std::erase_if(calls, [](const Calls& row) { return row.tally.count == 0; });
}

}  // namespace

End Communicator::end_of(Rank rank) const {
  if (const auto place = places.find(rank); place != places.end()) return place->second;
  const bool is_mapped = !world_ranks.empty() && rank < size;
  return {"", End::Kind::kRank, is_mapped ? member_at(world_ranks, rank) : rank};
}

std::span<const Channel> Communicator::channels_of(Rank rank) const {
  const auto found = channels.find(rank);
  if (found == channels.end()) return {};
  return found->second;
}

bool is_covered(const HostActivity& imported, Source live, std::span<const HostActivity> all) {
  return is_imported(imported.activity.source) &&
         std::ranges::any_of(all, [&](const HostActivity& other) {
           return other.activity.source == live &&
                  (other.host == imported.host || imported.host.empty() ||
                   imported.host == imported.activity.place);
         });
}

Communicators gather_communicators(std::span<const HostActivity> activities) {
  Communicators communicators;
  for (const HostActivity& source : activities) {
    const Activity& activity = source.activity;
    const bool is_repeat = is_covered(source, Source::kNcclPlugin, activities);
    if (is_repeat && activity.source != Source::kNcclLog) continue;
    const Aliases aliases = is_repeat ? match_with_live(communicators, source) : Aliases{};
    seat_members(communicators, source, aliases);
    const auto owner = [&](const Seat& seat) -> Communicator* {
      const auto found = communicators.find(id_of(seat, aliases));
      return found != communicators.end() && seat.rank < found->second.size ? &found->second
                                                                            : nullptr;
    };
    for (const Calls& row : activity.calls) {
      Communicator* its = owner(row.key.seat);
      if (its == nullptr || (is_repeat && its->live)) continue;
      (row.key.stage == Stage::kSampled ? its->sampled : its->calls).push_back(row);
    }
    for (const NetworkBytes& row : activity.network) {
      if (Communicator* its = owner(row.key.seat)) its->network.push_back(row);
    }
    for (const Connection& row : activity.connections) {
      if (Communicator* its = owner(row.key.seat)) its->connections.push_back(row);
    }
  }
  for (auto& [id, communicator] : communicators) {
    count_once(communicator.calls);
    if (!communicator.live) share_choices(communicator.calls);
  }
  return communicators;
}

std::uint32_t channel_count(const Communicator& communicator) {
  // NCCL gives small collectives fewer channels than it has.
  constexpr std::uint64_t kLarge = 64 << 20;
  std::size_t most = 0;
  for (const auto& [rank, channels] : communicator.channels) most = std::max(most, channels.size());
  if (most > 0) return most;
  for (const Calls& row : communicator.calls) {
    const bool is_collective = row.key.operation != "Send" && row.key.operation != "Recv";
    if (is_collective && smallest_in(row.key.sizes) >= kLarge) {
      most = std::max<std::size_t>(most, row.key.channels);
    }
  }
  return most;
}

}  // namespace weft::gpu
