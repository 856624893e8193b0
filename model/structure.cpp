#include "model/structure.h"

#include <algorithm>
#include <map>
#include <optional>

namespace weft {
namespace {

constexpr Tier kLeaf = 1;
constexpr Tier kCore = 3;

/// Places switches by their distance from the nearest leaf, and then corrects for hosts that are
/// off, since those make a leaf look distant.
class TierFinder {
 public:
  explicit TierFinder(const Topology& topology)
      : tiers_(topology.nodes().size()), hosts_(tiers_.size()), neighbours_(tiers_.size()) {
    for (NodeIndex node = 0; node < tiers_.size(); ++node) {
      if (topology.nodes()[node].kind == NodeKind::kSwitch) switches_.push_back(node);
    }
    for (PortIndex port = 0; port < topology.port_count(); ++port) {
      const NodeIndex here = topology.owner(port);
      const NodeIndex there = topology.owner(topology.peer(port));
      const NodeKind kind = topology.nodes()[there].kind;
      if (kind == NodeKind::kAdapter) ++hosts_[here];
      if (kind == NodeKind::kSwitch && there != here && !adjoins(here, there)) {
        neighbours_[here].push_back(there);
      }
    }
  }

  std::vector<Tier> find() && {
    climb_from(switches_that([&](NodeIndex node) { return is_leaf(node); }));
    for (const NodeIndex node : switches_that([&](NodeIndex at) { return is_empty_leaf(at); })) {
      tiers_[node] = kLeaf;
    }
    for (const NodeIndex node : switches_) {
      if (tiers_[node] == 0) climb_from({node});
    }
    fold_empty_pods();
    return std::move(tiers_);
  }

 private:
  bool adjoins(NodeIndex a, NodeIndex b) const { return std::ranges::count(neighbours_[a], b) > 0; }

  template <typename Test>
  std::vector<NodeIndex> switches_that(Test test) const {
    std::vector<NodeIndex> found;
    std::ranges::copy_if(switches_, std::back_inserter(found), test);
    return found;
  }

  /// A spine often carries a few storage or management hosts; that does not make it a leaf.
  bool is_leaf(NodeIndex node) const {
    const auto much_fuller = [&](NodeIndex other) { return hosts_[other] > 2 * hosts_[node]; };
    return hosts_[node] > 0 && std::ranges::count_if(neighbours_[node], much_fuller) < 2;
  }

  /// A leaf whose hosts are all off is as far from any host as a core is, but is cabled as a leaf.
  bool is_empty_leaf(NodeIndex node) const {
    if (tiers_[node] != kCore) return false;
    const auto& spines = neighbours_[node];
    return std::ranges::any_of(neighbours_[spines[0]], [&](NodeIndex leaf) {
      return tiers_[leaf] == kLeaf && std::ranges::all_of(spines, [&](NodeIndex spine) {
               return tiers_[spine] == kLeaf + 1 && adjoins(leaf, spine);
             });
    });
  }

  void climb_from(std::vector<NodeIndex> queue) {
    for (const NodeIndex leaf : queue) tiers_[leaf] = kLeaf;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const NodeIndex below = queue[next];
      for (const NodeIndex above : neighbours_[below]) {
        if (tiers_[above] != 0) continue;
        tiers_[above] = static_cast<Tier>(std::min(tiers_[below] + 1, 255));
        queue.push_back(above);
      }
    }
  }

  /// How many pieces the switches fall into without those above a tier.
  std::size_t pieces_up_to(Tier highest) const {
    std::vector<bool> seen(tiers_.size());
    std::size_t pieces = 0;
    for (const NodeIndex first : switches_) {
      if (seen[first] || tiers_[first] > highest) continue;
      ++pieces;
      for (std::vector stack{first}; !stack.empty();) {
        const NodeIndex node = stack.back();
        stack.pop_back();
        if (seen[node] || tiers_[node] > highest) continue;
        seen[node] = true;
        stack.insert(stack.end(), neighbours_[node].begin(), neighbours_[node].end());
      }
    }
    return pieces;
  }

  /// A pod whose hosts are all off is reached through the cores, and would tower above them.
  void fold_empty_pods() {
    const bool top_tiers_join_pods = pieces_up_to(kCore) > pieces_up_to(255);
    for (Tier& tier : tiers_) {
      if (tier > kCore && !top_tiers_join_pods)
        tier = static_cast<Tier>(std::max(2 * kCore - tier, 1));
    }
  }

  std::vector<Tier> tiers_;
  std::vector<unsigned> hosts_;
  std::vector<std::vector<NodeIndex>> neighbours_;
  std::vector<NodeIndex> switches_;
};

/// QLogic's directors also put their GUID in each chip's description, which is all that
/// `ibnetdiscover -p` keeps.
Guid enclosure_of(const Node& chip) {
  constexpr std::string_view kMark = "GUID=";
  constexpr std::size_t kGuidLength = 18;
  const auto mark = chip.description.find(kMark);
  const auto named = mark == std::string::npos
                         ? std::nullopt
                         : parse_guid(chip.description.substr(mark + kMark.size(), kGuidLength));
  return named.value_or(chip.system_guid);
}

std::string common_name(const Chassis& chassis, std::span<const std::string> names) {
  std::string_view common = names[chassis.chips[0]];
  bool all_alike = true;
  for (const NodeIndex chip : chassis.chips) {
    all_alike &= names[chip] == common;
    common = {common.begin(), std::ranges::mismatch(common, names[chip]).in1};
  }
  // The rest, such as `/L01/U1`, is the chip's slot.
  constexpr std::string_view kSeparators = " /:;-_";
  if (!all_alike) common = common.substr(0, common.find_last_of(kSeparators) + 1);
  common = common.substr(0, common.find_last_not_of(kSeparators) + 1);
  return common.empty() ? to_string(chassis.guid) : std::string{common};
}

}  // namespace

std::vector<Tier> infer_tiers(const Topology& topology) { return TierFinder{topology}.find(); }

std::vector<Chassis> find_chassis(const Topology& topology, std::span<const std::string> names) {
  std::map<Guid, std::vector<NodeIndex>> enclosures;
  for (NodeIndex index = 0; index < topology.nodes().size(); ++index) {
    const Node& node = topology.nodes()[index];
    if (node.kind == NodeKind::kSwitch) enclosures[enclosure_of(node)].push_back(index);
  }
  std::vector<Chassis> found;
  for (auto& [guid, chips] : enclosures) {
    if (guid == Guid{} || chips.size() < 2) continue;
    Chassis& chassis = found.emplace_back(Chassis{guid, {}, std::move(chips)});
    chassis.name = common_name(chassis, names);
  }
  return found;
}

}  // namespace weft
