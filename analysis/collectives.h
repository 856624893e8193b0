#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "analysis/collective_choice.h"
#include "model/node_report.h"

namespace weft::analysis {

/// Takes a peer's world rank, and what was sent to it as a multiple of CollectiveTraffic::bytes.
using PeerVisitor = std::function<void(Rank peer, double multiple)>;

/// Works out the pairs in one launch's collectives, by the algorithms that its library chooses by
/// default. No agent sees the real ones, so the result's basis is `modelled`. For one thread at a
/// time.
class CollectiveModel {
 public:
  /// Any number that tells hosts apart, or nothing if it is not known.
  using HostOf = std::function<std::optional<std::uint32_t>(Rank)>;

  /// It remembers where a group's members are, so make another when `host_of` has learnt more.
  CollectiveModel(std::string_view library, HostOf host_of)
      : family_(family_of(library)), host_of_(std::move(host_of)) {}

  /// Visits the peers that `sender` sent to, perhaps more than once.
  void expand(const CollectiveTraffic& traffic, Rank sender, const PeerVisitor& visit);

  /// The multiple that every other member gets, if they all get the same. A caller can then spare
  /// itself the pairs.
  std::optional<double> even_share(const CollectiveTraffic& traffic) const;

 private:
  /// The first member on each host speaks for it. All of these are positions in the group.
  struct Hosts {
    std::vector<std::uint32_t> leaders;
    std::vector<std::uint32_t> host_at;  ///< An index into `leaders`, for each member.
    std::vector<std::vector<std::uint32_t>> members;
  };

  const Hosts& hosts_of(const RankGroup& group);
  void expand_by_host(const CollectiveTraffic& traffic, const Hosts& hosts,
                      const algorithms::Member& me) const;

  MpiFamily family_;
  HostOf host_of_;
  std::map<RankGroup, Hosts> hosts_;
  std::size_t members_remembered_ = 0;
};

/// The same by textbook algorithms, for when the library and the hosts are not at hand.
void expand_collective(const CollectiveTraffic& traffic, Rank sender, const PeerVisitor& visit);

}  // namespace weft::analysis
