#include "analysis/collectives.h"

namespace weft::analysis {

using algorithms::Member;

void CollectiveModel::expand(const CollectiveTraffic& traffic, Rank sender,
                             const PeerVisitor& visit) {
  const auto size = static_cast<std::uint32_t>(group_size(traffic.group));
  const auto position = position_of(traffic.group, sender);
  if (!position || size < 2 || traffic.bytes == 0) return;
  const Member me{size, *position, traffic.root, [&](std::uint32_t to, double multiple) {
                    visit(member_at(traffic.group, to), multiple);
                  }};
  if (goes_by_host(family_, traffic, size)) {
    const Hosts& hosts = hosts_of(traffic.group);
    if (hosts.leaders.size() > 1 && hosts.leaders.size() < size)
      return expand_by_host(traffic, hosts, me);
  }
  if (const auto algorithm = choose_algorithm(family_, traffic, size, false)) algorithm(me);
}

std::optional<double> CollectiveModel::even_share(const CollectiveTraffic& traffic) const {
  const auto size = static_cast<std::uint32_t>(group_size(traffic.group));
  if (size < 2) return std::nullopt;
  const auto algorithm = choose_algorithm(family_, traffic, size, false);
  if (algorithm == algorithms::part_to_each) return 1.0 / size;
  if (algorithm == algorithms::whole_to_each) return 1;
  return std::nullopt;
}

const CollectiveModel::Hosts& CollectiveModel::hosts_of(const RankGroup& group) {
  if (const auto known = hosts_.find(group); known != hosts_.end()) return known->second;
  const auto size = static_cast<std::uint32_t>(group_size(group));
  if ((members_remembered_ += size) > kMostRanks) {
    hosts_.clear();
    members_remembered_ = size;
  }
  Hosts& hosts = hosts_[group];
  std::unordered_map<std::optional<std::uint32_t>, std::uint32_t> indices;
  for (const RankRun& run : group) {
    for (std::int64_t i = 0; i < run.count; ++i) {
      const auto position = static_cast<std::uint32_t>(hosts.host_at.size());
      const auto host = host_of_(static_cast<Rank>(run.first + i * run.stride));
      const auto [index, is_new] = indices.emplace(host, hosts.leaders.size());
      if (is_new) {
        hosts.leaders.push_back(position);
        hosts.members.emplace_back();
      }
      hosts.host_at.push_back(index->second);
      hosts.members[index->second].push_back(position);
    }
  }
  return hosts;
}

/// Within a host the vector is taken to go straight to and from the leader.
void CollectiveModel::expand_by_host(const CollectiveTraffic& traffic, const Hosts& hosts,
                                     const Member& me) const {
  const std::uint32_t host = hosts.host_at[me.position];
  const std::uint32_t leader = hosts.leaders[host];
  const bool is_broadcast = traffic.operation == Collective::kBroadcast;
  if (me.position != leader) {
    if (!is_broadcast || me.position == me.root) me.send(leader, 1);
    return;
  }
  for (const std::uint32_t member : hosts.members[host]) {
    const bool needs_result = traffic.operation == Collective::kReduce
                                  ? member == me.root
                                  : !is_broadcast || member != me.root;
    if (member != leader && needs_result) me.send(member, 1);
  }
  const auto count = static_cast<std::uint32_t>(hosts.leaders.size());
  choose_algorithm(family_, traffic, count, true)(
      {count, host, hosts.host_at[me.root],
       [&](std::uint32_t to, double multiple) { me.send(hosts.leaders[to], multiple); }});
}

void expand_collective(const CollectiveTraffic& traffic, Rank sender, const PeerVisitor& visit) {
  CollectiveModel{{}, {}}.expand(traffic, sender, visit);
}

}  // namespace weft::analysis
