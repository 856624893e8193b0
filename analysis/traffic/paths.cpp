#include "analysis/traffic/paths.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace weft::analysis {
namespace {

/// Directed routes reach 63 hops, so a longer path is a loop.
constexpr std::size_t kLongestPath = 64;

/// An unread port is taken to be like the others of its switch. An idle one keeps a little weight,
/// so that traffic is split evenly where all are idle.
std::vector<double> weigh_ports(const SwitchGraph& graph, std::span<const double> sent) {
  std::vector<double> weights(sent.size());
  for (SwitchIndex at = 0; at < graph.size(); ++at) {
    double sum = 0;
    double known = 0;
    for (const PortIndex port : graph.ports(at)) {
      if (std::isnan(sent[port])) continue;
      sum += sent[port];
      ++known;
    }
    for (const PortIndex port : graph.ports(at))
      weights[port] = 1 + (std::isnan(sent[port]) ? sum / std::max(known, 1.0) : sent[port]);
  }
  return weights;
}

}  // namespace

Paths::Paths(SwitchGraph& graph, const Routes& routes)
    : graph_(graph), spreading_(0), reached_(graph.size()), exits_(graph.size()) {
  for (SwitchIndex at = 0; at < graph.size(); ++at) {
    const auto table = routes.find(graph.node(at).guid);
    tables_.push_back(table == routes.end() ? nullptr : table->second.get());
  }
}

Paths::Paths(SwitchGraph& graph, std::span<const double> sent, double grain)
    : graph_(graph),
      weights_(weigh_ports(graph, sent)),
      grain_(grain),
      spreading_(sent.size()),
      reached_(graph.size()),
      exits_(graph.size()) {}

PortIndex Paths::table_exit(SwitchIndex at, Lid lid) const {
  return tables_[at] == nullptr ? kNoPort : graph_.numbered(at, tables_[at]->port_for(lid));
}

std::span<const PortAmount> Paths::follow(PortIndex from, PortIndex to) {
  hops_.assign(1, {from, 1});
  if (adaptive()) {
    spread(from, to);
  } else {
    trace(from, to);
  }
  return hops_;
}

void Paths::trace(PortIndex from, PortIndex to) {
  const Lid lid = graph_.topology().port(to).lid;
  for (SwitchIndex at = graph_.beyond(from); at != kNoSwitch && hops_.size() < kLongestPath;) {
    const PortIndex exit = table_exit(at, lid);
    if (exit == kNoPort) return;
    hops_.push_back({exit, 1});
    at = graph_.beyond(exit);
  }
}

void Paths::spread(PortIndex from, PortIndex to) {
  const SwitchIndex first = graph_.beyond(from);
  const SwitchIndex last = graph_.beyond(to);
  if (first == kNoSwitch || last == kNoSwitch) return;
  const auto [between, is_new] = spreads_.try_emplace(std::uint64_t{first} << 32 | last);
  if (is_new) {
    reached_.add(first, 1);
    descend({.last = last}, spreading_, nullptr);
    for (const PortIndex port : spreading_.touched())
      between->second.push_back({port, spreading_[port]});
    spreading_.clear();
  }
  hops_.insert(hops_.end(), between->second.begin(), between->second.end());
  hops_.push_back({graph_.topology().peer(to), 1});
}

void Paths::lay(const Traffic& traffic, Tally& loads, Turns* turns) {
  if (adaptive()) {
    lay_by_last_switch(traffic.flows, loads, turns);
  } else {
    lay_one_by_one(traffic.flows, loads, turns);
  }
  for (const Mesh& mesh : traffic.meshes) lay_mesh(mesh, loads, turns);
}

/// Only for flows that have a single path.
void Paths::lay_one_by_one(std::span<const Flow> flows, Tally& loads, Turns* turns) {
  for (const Flow& flow : flows) {
    PortIndex before = kNoPort;
    for (const PortAmount& hop : follow(flow.from, flow.to)) {
      loads.add(hop.port, flow.amount);
      if (turns != nullptr && before != kNoPort && turns->has(before))
        turns->add(before, hop.port, flow.amount);
      before = hop.port;
    }
  }
}

void Paths::lay_by_last_switch(std::span<const Flow> flows, Tally& loads, Turns* turns) {
  std::map<SwitchIndex, std::vector<const Flow*>> by_last;
  for (const Flow& flow : flows) {
    const SwitchIndex first = graph_.beyond(flow.from);
    const SwitchIndex last = graph_.beyond(flow.to);
    if (first == last || first == kNoSwitch || last == kNoSwitch) {
      lay_one_by_one({&flow, 1}, loads, turns);
    } else if (flow.amount > 0) {
      by_last[last].push_back(&flow);
    }
  }
  for (const auto& [last, bound] : by_last) {
    Destination destination{.last = last, .grain = grain_};
    double total = 0;
    for (const Flow* flow : bound) {
      loads.add(flow->from, flow->amount);
      reached_.add(graph_.beyond(flow->from), flow->amount);
      arrivals_.push_back({flow->from, flow->amount});
      spreading_.add(graph_.topology().peer(flow->to), flow->amount);
      total += flow->amount;
    }
    for (const PortIndex exit : spreading_.touched())
      destination.exits.push_back({exit, spreading_[exit] / total});
    spreading_.clear();
    descend(destination, loads, turns);
  }
}

/// Adaptive routing takes the same paths to all the receivers of a switch.
std::vector<Paths::Destination> Paths::destinations_of(const Mesh& mesh) const {
  const Topology& topology = graph_.topology();
  std::map<std::uint32_t, Destination> found;
  for (const auto& [port, fraction] : mesh.receivers) {
    const SwitchIndex last = graph_.beyond(port);
    if (last == kNoSwitch || fraction == 0) continue;
    const Lid lid = topology.port(port).lid;
    Destination& destination = found[adaptive() ? last : port];
    destination.last = last;
    destination.lid = lid;
    destination.grain = grain_;
    destination.exits.push_back({topology.peer(port), fraction});
  }
  std::vector<Destination> destinations;
  destinations.reserve(found.size());
  for (auto& [key, destination] : found) destinations.push_back(std::move(destination));
  // Neighbouring LIDs share cache lines in every table.
  std::ranges::sort(destinations, {}, &Destination::lid);
  return destinations;
}

void Paths::lay_mesh(const Mesh& mesh, Tally& loads, Turns* turns) {
  const double offered = total_of(mesh.senders);
  const double taken = total_of(mesh.receivers);
  std::map<SwitchIndex, double> by_first;
  for (const auto& [port, amount] : mesh.senders) {
    loads.add(port, amount * (taken - amount_at(mesh.receivers, port)));
    if (graph_.beyond(port) != kNoSwitch) by_first[graph_.beyond(port)] += amount;
  }
  const std::vector<std::pair<SwitchIndex, double>> firsts(by_first.begin(), by_first.end());
  for (Destination& destination : destinations_of(mesh)) {
    const double fraction = total_of(destination.exits);
    for (const auto& [first, amount] : firsts) reached_.add(first, amount * fraction);
    for (auto& [exit, part] : destination.exits)
      part *= (1 - amount_at(mesh.senders, graph_.topology().peer(exit)) / offered) / fraction;
    descend(destination, loads, turns);
  }
  if (turns == nullptr) return;
  // The senders were merged, so each is taken to turn as the whole does at its switch.
  for (const auto& [port, amount] : mesh.senders) {
    if (!turns->has(port)) continue;
    const auto exits = graph_.ports(graph_.beyond(port));
    double leaving = 0;
    for (const PortIndex exit : exits) leaving += loads[exit];
    if (leaving == 0) continue;
    for (const PortIndex exit : exits) turns->add(port, exit, amount * loads[exit] / leaving);
  }
}

void Paths::choose_exits(std::uint32_t ways, double pieces) {
  const auto ports = graph_.ports_of_ways(ways);
  if (ports.empty()) return;
  if (ways >= splits_.size()) splits_.resize(ways + 1);
  std::vector<double>& split = splits_[ways];
  if (split.empty()) {
    double total = 0;
    for (const PortIndex port : ports) split.push_back(total += weights_[port]);
    for (double& part : split) part /= total;
  }
  if (pieces >= static_cast<double>(ports.size())) {
    for (std::size_t i = 0; i < ports.size(); ++i)
      departures_.push_back({ports[i], split[i] - (i == 0 ? 0 : split[i - 1])});
    return;
  }
  // Steps of the golden ratio cover the range more evenly than random draws would.
  draw_ += std::numbers::phi - 1;
  if (draw_ >= 1) --draw_;
  const int count = std::max(1, static_cast<int>(pieces));
  for (int piece = 0; piece < count; ++piece) {
    const auto chosen = std::lower_bound(split.begin(), split.end() - 1, (piece + draw_) / count);
    departures_.push_back({ports[chosen - split.begin()], 1.0 / count});
  }
}

/// Appends the ports that traffic leaves the switch by, with their fractions.
void Paths::leave(SwitchIndex at, const Destination& destination) {
  const std::size_t begin = departures_.size();
  if (at == destination.last) {
    departures_.insert(departures_.end(), destination.exits.begin(), destination.exits.end());
  } else if (!adaptive()) {
    const PortIndex exit = table_exit(at, destination.lid);
    if (exit != kNoPort) departures_.push_back({exit, 1});
  } else {
    choose_exits(graph_.ways(at, destination.last),
                 destination.grain > 0 ? reached_[at] / destination.grain : HUGE_VAL);
  }
  exits_[at] = {begin, departures_.size()};
}

/// Takes what is in reached_ to the destination.
void Paths::descend(const Destination& destination, Tally& loads, Turns* turns) {
  const auto exits_of = [this](SwitchIndex at) {
    return std::span{departures_}.subspan(exits_[at].begin, exits_[at].end - exits_[at].begin);
  };
  for (std::size_t wave = 0; wave < kLongestPath && !reached_.touched().empty(); ++wave) {
    departures_.clear();
    for (const SwitchIndex at : reached_.touched()) leave(at, destination);
    for (const auto& [port, amount] : arrivals_) {
      if (turns == nullptr || !turns->has(port) || reached_[graph_.beyond(port)] == 0) continue;
      for (const PortAmount& exit : exits_of(graph_.beyond(port)))
        turns->add(port, exit.port, amount * exit.amount);
    }
    for (const SwitchIndex at : reached_.touched()) {
      for (PortAmount& exit : exits_of(at)) exit.amount *= reached_[at];
    }
    reached_.clear();
    for (const auto& [port, amount] : departures_) {
      loads.add(port, amount);
      if (graph_.beyond(port) != kNoSwitch) reached_.add(graph_.beyond(port), amount);
    }
    std::swap(arrivals_, departures_);
  }
  reached_.clear();
  arrivals_.clear();
}

}  // namespace weft::analysis
