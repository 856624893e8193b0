#include "collectors/fabric/chart.h"

namespace weft::fabric {

std::pair<Chart::Entry&, bool> Chart::add(const Node& node) {
  const auto [place, is_new] = entries_.try_emplace(node.guid);
  Entry& entry = place->second;
  if (is_new) {
    entry.node = node;
    entry.node.ports = std::vector<Port>{};
    entry.ends.resize(node.port_count + 1U);
  }
  return {entry, is_new};
}

const Chart::End* Chart::find(PortId id) const {
  const auto found = entries_.find(id.guid);
  if (found == entries_.end() || id.port >= found->second.ends.size()) return nullptr;
  return &found->second.ends[id.port];
}

bool Chart::link(PortId a, PortId b) {
  const auto is_free = [this](PortId id, PortId peer) {
    const End* end = find(id);
    return id.port != 0 && end != nullptr && end->peer.value_or(peer) == peer;
  };
  if (a == b || !is_free(a, b) || !is_free(b, a)) return false;
  at(a.guid).ends[a.port].peer = b;
  at(b.guid).ends[b.port].peer = a;
  return true;
}

bool Chart::may_be_cabled(PortId id) const {
  const End* end = find(id);
  return end == nullptr || (!end->peer && (!end->info || end->info->link_up));
}

void Chart::remember_links(const Topology& earlier) {
  std::vector<const Node*> pending;
  for (const Node& node : earlier.nodes()) {
    if (entries_.contains(node.guid)) pending.push_back(&node);
  }
  while (!pending.empty()) {
    const Node& node = *pending.back();
    pending.pop_back();
    for (const Port& port : node.ports) {
      const PortId near{node.guid, port.number};
      const End* end = find(near);
      // Of an adapter's ports, only those that were reached are known to have a link.
      const bool leads_on = end != nullptr && (node.kind == NodeKind::kSwitch || end->info);
      if (!leads_on || !may_be_cabled(near) || !may_be_cabled(port.peer)) continue;
      const Node& far = *earlier.find(port.peer.guid);
      if (add(far).second) pending.push_back(&far);
      link(near, port.peer);
    }
  }
}

void Chart::remember(const Topology& earlier) {
  remember_links(earlier);
  for (const Node& node : earlier.nodes()) {
    const auto found = entries_.find(node.guid);
    if (found == entries_.end()) continue;
    Entry& entry = found->second;
    if (!entry.described) entry.node.description = node.description;
    for (const Port& port : node.ports) {
      if (port.number >= entry.ends.size()) continue;
      const PortInfo info{.lid = port.lid, .lmc = port.lmc, .link_up = true, .rate = port.rate};
      for (End* end :
           {&entry.ends[port.number], &entry.ends[entry.is_switch() ? 0 : port.number]}) {
        if (end->info) continue;
        *end = {.guid = port.guid, .info = info, .peer = end->peer, .remembered = true};
      }
      End& end = entry.ends[port.number];
      if (end.peer == port.peer) end.was_possible = port.possible;
    }
  }
}

Port Chart::port_of(const Entry& entry, PortNumber number) const {
  const End& end = entry.ends[number];
  const End& addressed = entry.is_switch() ? entry.ends[0] : end;
  const PortInfo address = addressed.info.value_or(PortInfo{});
  const End& far_end = *find(*end.peer);
  const PortInfo far = far_end.info.value_or(PortInfo{});
  const bool read = end.info && !end.remembered;
  const bool far_read = far_end.info && !far_end.remembered;
  LinkRate rate = far_read && !read ? far.rate : end.info.value_or(far).rate;
  // One end that knows of FDR10 is enough.
  if (rate.speed == LinkSpeed::kQdr && far_read && far.rate.speed == LinkSpeed::kFdr10) {
    rate = far.rate;
  }
  return {.number = number,
          .guid = addressed.guid,
          .lid = address.lid,
          .lmc = address.lmc,
          .rate = rate,
          .peer = *end.peer,
          .possible = read && far_read ? best_shared_rate(end.info->offer, far.offer, rate)
                                       : end.was_possible};
}

std::vector<Node> Chart::nodes() const {
  std::vector<Node> nodes;
  nodes.reserve(entries_.size());
  for (const auto& [guid, entry] : entries_) {
    Node& node = nodes.emplace_back(entry.node);
    if (node.kind == NodeKind::kAdapter) {
      node.kind = kind_of_channel_adapter(node.device_id, node.description);
    }
    for (std::size_t number = 1; number < entry.ends.size(); ++number) {
      if (entry.ends[number].peer) node.ports.push_back(port_of(entry, PortNumber(number)));
    }
  }
  return nodes;
}

}  // namespace weft::fabric
