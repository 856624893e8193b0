// Slurm's tree is simpler than a fabric: a switch has either hosts or switches below it, a host
// belongs to one leaf, and a job can span only hosts that have a switch in common.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "cli/export.h"
#include "cli/hostlist.h"
#include "cli/terminal.h"
#include "model/naming.h"
#include "runtime/failure.h"

namespace weft::cli {
namespace {

bool is_legal(unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; }

/// Slurm reads a list of switches as a hostlist, and a name's last digits as a number.
std::string legal_name(const std::string& name) {
  constexpr std::size_t kLongest = 48;
  constexpr std::size_t kMostDigits = 9;
  std::string legal;
  for (const char c : short_name(name).substr(0, kLongest)) {
    if (is_legal(c)) {
      legal += c;
    } else if (!legal.empty() && legal.back() != '_') {
      legal += '_';
    }
  }
  while (legal.ends_with('_')) legal.pop_back();
  if (legal.empty() || std::isalpha(static_cast<unsigned char>(legal[0])) == 0)
    legal.insert(0, "sw");
  if (legal.size() - legal.find_last_not_of("0123456789") > kMostDigits) legal += '_';
  return legal;
}

class Tree {
 public:
  explicit Tree(const Inventory& inventory) : inventory_(inventory) {
    for (const auto& [a, b, rate] : inventory.links) {
      peers_[a] = b.guid;
      peers_[b] = a.guid;
    }
    place_hosts();
    std::multimap<std::pair<int, std::string>, Guid> by_tier;
    for (const auto& [guid, device] : inventory.devices) {
      if (device.is_switch()) by_tier.emplace(std::pair{device.tier, device.name}, guid);
    }
    for (const auto& [order, guid] : by_tier) add_switch(guid);
    add_root_if_needed();
  }

  std::string to_string() const {
    std::string text =
        fmt::format("# The fabric {}, for TopologyPlugin=topology/tree.\n", inventory_.fabric);
    if (!left_out_.empty()) {
      text += fmt::format("# Left out, for its name or for want of a switch: {}.\n",
                          printable(listed(left_out_)));
    }
    for (const Entry& entry : entries_) {
      std::vector<std::string> below = entry.hosts;
      for (const std::size_t child : entry.children) below.push_back(entries_[child].name);
      if (entry.stands_for.size() > 1 || short_name(entry.stands_for[0]) != entry.name) {
        text += fmt::format("# {}.\n", printable(listed(entry.stands_for, 4)));
      }
      text += fmt::format("SwitchName={} {}={}\n", entry.name,
                          entry.hosts.empty() ? "Switches" : "Nodes", compress_hostlist(below));
    }
    return text;
  }

 private:
  struct Entry {
    std::string name;
    std::vector<std::string> stands_for;
    std::vector<std::string> hosts;
    std::set<std::size_t> children;
    std::set<std::size_t> leaves;  ///< All the entries with hosts that it reaches.
  };

  void place_hosts() {
    for (const auto& [host, rails] : inventory_.rails) {
      const std::string name = host.substr(0, host_key(host).size());
      const auto rail = std::ranges::find_if(
          rails, [&](PortId port) { return inventory_.devices.at(peers_.at(port)).is_switch(); });
      if (rail == rails.end() || name.empty() || !std::ranges::all_of(name, is_legal)) {
        left_out_.push_back(host);
      } else {
        hosts_[peers_.at(*rail)].push_back(name);
      }
    }
    if (hosts_.empty()) {
      throw Failure(fmt::format("no known host of {} is cabled to a switch", inventory_.fabric),
                    "if its adapters do not name their hosts, use weft label set --host");
    }
  }

  std::size_t add_entry(Entry entry) {
    const std::string base = entry.name;
    entry.name = base;
    for (int copy = 2; !names_.insert(entry.name).second; ++copy) {
      entry.name = fmt::format("{}-{}", base, copy);
    }
    if (!entry.hosts.empty()) entry.leaves.insert(entries_.size());
    for (const std::size_t child : entry.children) {
      entry.leaves.insert(entries_[child].leaves.begin(), entries_[child].leaves.end());
    }
    entries_.push_back(std::move(entry));
    return entries_.size() - 1;
  }

  /// Spines over the same leaves become one entry, since Slurm would weigh each for every job.
  void add_switch(Guid guid) {
    const Inventory::Device& device = inventory_.devices.at(guid);
    const std::string title = inventory_.name_of(guid);
    std::set<std::size_t> children;
    for (auto end = peers_.lower_bound({guid, 0}); end != peers_.end() && end->first.guid == guid;
         ++end) {
      const auto child = entry_of_.find(end->second);
      if (child != entry_of_.end() && inventory_.devices.at(end->second).tier < device.tier) {
        children.insert(child->second);
      }
    }
    if (const auto hosts = hosts_.find(guid); hosts != hosts_.end()) {
      const std::string name = legal_name(device.name) + (children.empty() ? "" : "-hosts");
      entry_of_[guid] = add_entry({name, {title}, hosts->second});
      if (children.empty()) return;
      children.insert(entry_of_[guid]);
    }
    if (children.empty()) return;
    const auto [twin, is_first] = by_children_.try_emplace(children);
    if (is_first) twin->second = add_entry({.name = legal_name(device.name), .children = children});
    entries_[twin->second].stands_for.push_back(title);
    entry_of_[guid] = twin->second;
  }

  void add_root_if_needed() {
    std::set<std::size_t> tops;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (entries_[i].leaves.size() == hosts_.size()) return;
      tops.insert(i);
      for (const std::size_t child : entries_[i].children) tops.erase(child);
    }
    add_entry(
        {"root", {"No real switch is above all hosts, so this one lets jobs span them"}, {}, tops});
  }

  const Inventory& inventory_;
  std::map<PortId, Guid> peers_;
  std::map<Guid, std::vector<std::string>> hosts_;  ///< By the switch of their first rail.
  std::vector<std::string> left_out_;
  std::vector<Entry> entries_;  ///< Children before their parents.
  std::map<Guid, std::size_t> entry_of_;
  std::map<std::set<std::size_t>, std::size_t> by_children_;
  std::set<std::string> names_;
};

}  // namespace

std::string to_slurm_topology(const Inventory& inventory) { return Tree{inventory}.to_string(); }

}  // namespace weft::cli
