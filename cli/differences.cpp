#include "cli/differences.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace weft::cli {
namespace {

using Successors = std::map<Guid, Guid>;

struct FarEnd {
  PortId port;
  LinkRate rate;
};

/// Each link under both of its ends.
using Ends = std::map<PortId, FarEnd>;

Ends ends_of(const Inventory& inventory, const Successors& successors = {}) {
  const auto current = [&](PortId id) {
    const auto found = successors.find(id.guid);
    return found == successors.end() ? id : PortId{found->second, id.port};
  };
  Ends ends;
  for (const auto& [a, b, rate] : inventory.links) {
    ends[current(a)] = {current(b), rate};
    ends[current(b)] = {current(a), rate};
  }
  return ends;
}

Successors find_successors(const Inventory& before, const Inventory& after) {
  Successors successors;
  std::set<Guid> taken;
  const auto offer = [&](Guid old, Guid fresh) {
    if (after.devices.contains(old) || before.devices.contains(fresh)) return;
    if (before.devices.at(old).kind != after.devices.at(fresh).kind) return;
    if (!successors.contains(old) && taken.insert(fresh).second) successors[old] = fresh;
  };
  std::map<std::string_view, Guid> by_name;
  for (const auto& [guid, device] : after.devices) {
    if (!device.shares_name) by_name[device.name] = guid;
  }
  for (const auto& [guid, device] : before.devices) {
    const auto namesake = by_name.find(device.name);
    if (!device.shares_name && namesake != by_name.end()) offer(guid, namesake->second);
  }
  // A new switch brings a new aggregation node, which can be placed only once the switch has been.
  const Ends now = ends_of(after);
  for (int round = 0; round < 2; ++round) {
    for (const auto& [near, far] : ends_of(before, successors)) {
      const auto same = now.find(near);
      if (same != now.end()) offer(far.port.guid, same->second.port.guid);
    }
  }
  return successors;
}

bool differ(LinkRate a, LinkRate b) {
  const bool speeds_known = a.speed != LinkSpeed::kUnknown && b.speed != LinkSpeed::kUnknown;
  return (a.lanes != 0 && b.lanes != 0 && a.lanes != b.lanes) ||
         (speeds_known && a.speed != b.speed);
}

class Comparison {
 public:
  Comparison(const Inventory& before, const Inventory& after)
      : before_(before),
        after_(after),
        successors_(find_successors(before, after)),
        gone_(ends_of(before, successors_)),
        come_(ends_of(after)) {}

  std::vector<Difference> run() && {
    compare_nodes();
    // When two hosts swap their cables, it is the hosts that have moved.
    for (const bool at_switches : {false, true}) pair_links(at_switches);
    for (const bool at_switches : {false, true}) {
      for (const auto& [near, far] : take_links(gone_, at_switches))
        add("link_removed", near, name_of(far), "");
      for (const auto& [near, far] : take_links(come_, at_switches))
        add("link_added", near, "", name_of(far));
    }
    return std::move(found_);
  }

 private:
  const Inventory& holder(Guid guid) const {
    return after_.devices.contains(guid) ? after_ : before_;
  }
  std::string name_of(PortId port) const { return holder(port.guid).name_of(port); }
  bool on_switch(PortId port) const { return holder(port.guid).devices.at(port.guid).is_switch(); }

  void add(const char* kind, PortId port, const std::string& before, const std::string& after) {
    found_.push_back({kind, port.guid, port.port, name_of(port), before, after});
  }

  void compare_nodes() {
    const auto identify = [](const Inventory& inventory, Guid guid) {
      return fmt::format("{} {}", inventory.devices.at(guid).kind, to_string(guid));
    };
    std::set<Guid> successors;
    for (const auto& [guid, device] : before_.devices) {
      if (after_.devices.contains(guid)) continue;
      Difference difference{"node_removed", guid, {}, device.name, identify(before_, guid)};
      if (const auto next = successors_.find(guid); next != successors_.end()) {
        const std::string& name = after_.devices.at(next->second).name;
        difference.kind = "node_replaced";
        difference.after =
            identify(after_, next->second) + (name == device.name ? "" : ", " + name);
        successors.insert(next->second);
      }
      found_.push_back(std::move(difference));
    }
    for (const auto& [guid, device] : after_.devices) {
      if (before_.devices.contains(guid) || successors.contains(guid)) continue;
      found_.push_back({"node_added", guid, {}, device.name, "", identify(after_, guid)});
    }
  }

  /// Takes the links that have an end in common out of `gone_` and `come_`.
  void pair_links(bool at_switches) {
    for (const auto& [near, was] : Ends{gone_}) {
      if (on_switch(near) != at_switches || !gone_.contains(near) || !come_.contains(near))
        continue;
      const FarEnd is = come_.at(near);
      if (is.port != was.port) add("link_moved", near, name_of(was.port), name_of(is.port));
      if (differ(was.rate, is.rate))
        add("rate_changed", near, describe(was.rate), describe(is.rate));
      for (const PortId end : {near, was.port}) gone_.erase(end);
      for (const PortId end : {near, is.port}) come_.erase(end);
    }
  }

  std::vector<std::pair<PortId, PortId>> take_links(Ends& ends, bool at_switches) const {
    std::vector<std::pair<PortId, PortId>> links;
    for (const auto& [near, far] : Ends{ends}) {
      if (on_switch(near) != at_switches || ends.erase(near) == 0) continue;
      ends.erase(far.port);
      links.emplace_back(near, far.port);
    }
    return links;
  }

  const Inventory& before_;
  const Inventory& after_;
  Successors successors_;
  Ends gone_;  ///< The baseline's links that are not yet accounted for.
  Ends come_;  ///< The fabric's.
  std::vector<Difference> found_;
};

}  // namespace

std::vector<Difference> find_differences(const Inventory& before, const Inventory& after) {
  return Comparison{before, after}.run();
}

void recover_node_guids(Inventory& listed, const Inventory& current) {
  for (Inventory::Link& link : listed.links) {
    for (PortId* end : {&link.a, &link.b}) {
      const Guid node{end->guid.value - end->port};
      if (listed.devices.at(end->guid).is_switch() || current.devices.contains(end->guid)) continue;
      const auto found = current.devices.find(node);
      if (found == current.devices.end() || found->second.is_switch()) continue;
      listed.devices.erase(end->guid);
      listed.devices.insert(*found);
      end->guid = node;
    }
  }
}

}  // namespace weft::cli
