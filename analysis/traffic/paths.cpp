#include "analysis/traffic/paths.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace weft::analysis {
namespace {

/// Under adaptive routing, a mesh that starts from this many switches soon fills all the others.
constexpr std::size_t kWideMesh = 64;

}  // namespace

Paths::Paths(SwitchGraph& graph, const Routes& routes)
    : graph_(graph),
      tables_(std::in_place, graph, routes),
      mesh_walk_(graph),
      spreading_(0),
      reached_(0) {}

Paths::Paths(SwitchGraph& graph, std::span<const double> sent, double grain)
    : graph_(graph),
      splits_(std::in_place, graph, sent),
      mesh_walk_(graph),
      grain_(grain),
      spreading_(sent.size()),
      reached_(graph.size()),
      exits_(graph.size()) {}

std::span<const PortAmount> Paths::follow(PortIndex from, PortIndex to) {
  hops_.assign(1, {from, 1});
  if (adaptive()) {
    spread(from, to);
  } else {
    const Flow flow{from, to};
    for (const Hop& hop : trace({&flow, 1}).subspan(1)) hops_.push_back({hop.port, 1});
  }
  return hops_;
}

/// Nearly every look into a large fabric's tables misses the cache. All flows take each hop
/// together, so that the processor can wait for many at once.
std::span<const Paths::Hop> Paths::trace(std::span<const Flow> flows) {
  traced_.clear();
  for (std::uint32_t flow = 0; flow < flows.size(); ++flow)
    traced_.push_back({flow, kNoPort, flows[flow].from});
  for (std::size_t begin = 0, length = 1; begin < traced_.size() && length < kLongestPath;
       ++length) {
    const std::size_t end = traced_.size();
    traced_.resize(2 * end - begin);
    std::size_t size = end;
    for (; begin < end; ++begin) {
      const auto [flow, before, port] = traced_[begin];
      const SwitchIndex at = graph_.beyond(port);
      if (at == kNoSwitch) continue;
      const PortIndex exit = tables_->exit(at, graph_.lid(flows[flow].to));
      if (exit != kNoPort) traced_[size++] = {flow, port, exit};
    }
    traced_.resize(size);
  }
  return traced_;
}

void Paths::spread(PortIndex from, PortIndex to) {
  const SwitchIndex first = graph_.beyond(from);
  const SwitchIndex last = graph_.beyond(to);
  if (first == kNoSwitch || last == kNoSwitch) return;
  const auto [between, is_new] = spreads_.try_emplace(std::uint64_t{first} << 32 | last);
  if (is_new) {
    reached_.add(first, 1);
    descend({.last = last}, 0, spreading_, nullptr);
    for (const PortIndex port : spreading_.touched())
      between->second.push_back({port, spreading_[port]});
    spreading_.clear();
  }
  hops_.insert(hops_.end(), between->second.begin(), between->second.end());
  hops_.push_back({graph_.topology().peer(to), 1});
}

void Paths::lay(const Traffic& traffic, SparseSums& loads, Turns* turns) {
  if (adaptive()) {
    lay_by_last_switch(traffic.flows, loads, turns);
  } else {
    lay_by_tables(traffic.flows, loads, turns);
  }
  for (const Mesh& mesh : traffic.meshes) lay_mesh(mesh, loads, turns);
}

void Paths::lay_by_tables(std::span<const Flow> flows, SparseSums& loads, Turns* turns) {
  for (std::size_t begin = 0; begin < flows.size(); begin += kTracedAtOnce) {
    const auto some = flows.subspan(begin, std::min(kTracedAtOnce, flows.size() - begin));
    for (const auto [flow, before, port] : trace(some)) {
      loads.add(port, some[flow].amount);
      if (turns != nullptr && before != kNoPort && turns->has(before))
        turns->add(before, port, some[flow].amount);
    }
  }
}

void Paths::lay_by_last_switch(std::span<const Flow> flows, SparseSums& loads, Turns* turns) {
  std::map<SwitchIndex, std::vector<const Flow*>> by_last;
  for (const Flow& flow : flows) {
    const SwitchIndex first = graph_.beyond(flow.from);
    const SwitchIndex last = graph_.beyond(flow.to);
    if (first == kNoSwitch || last == kNoSwitch) {
      loads.add(flow.from, flow.amount);
    } else if (flow.amount > 0) {
      by_last[last].push_back(&flow);
    }
  }
  for (const auto& [last, bound] : by_last) {
    Destination destination{.last = last};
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
    descend(destination, grain_, loads, turns);
  }
}

/// Adaptive routing takes the same paths to all the receivers of a switch.
std::vector<Destination> Paths::destinations_of(const Mesh& mesh) const {
  const Topology& topology = graph_.topology();
  std::map<std::uint32_t, Destination> found;
  for (const auto& [port, fraction] : mesh.receivers) {
    const SwitchIndex last = graph_.beyond(port);
    if (last == kNoSwitch || fraction == 0) continue;

    Destination& destination = found[adaptive() ? last : port];
    destination.last = last;
    destination.lid = graph_.lid(port);

    destination.exits.push_back({topology.peer(port), fraction});
  }
  std::vector<Destination> destinations;
  destinations.reserve(found.size());
  for (auto& [key, destination] : found) destinations.push_back(std::move(destination));

  std::ranges::sort(destinations, {}, &Destination::lid);
  return destinations;
}

void Paths::lay_mesh(const Mesh& mesh, SparseSums& loads, Turns* turns) {
  const double offered = total_of(mesh.senders);
  const double taken = total_of(mesh.receivers);
  std::map<SwitchIndex, double> by_first;
  for (const auto& [port, amount] : mesh.senders) {
    loads.add(port, amount * (taken - amount_at(mesh.receivers, port)));
    if (graph_.beyond(port) != kNoSwitch) by_first[graph_.beyond(port)] += amount;
  }
  const std::vector<std::pair<SwitchIndex, double>> firsts(by_first.begin(), by_first.end());
  std::vector<Destination> destinations = destinations_of(mesh);
  std::vector<double> fractions;
  for (Destination& destination : destinations) {
    const double fraction = fractions.emplace_back(total_of(destination.exits));
    for (auto& [exit, part] : destination.exits)
      part *= (1 - amount_at(mesh.senders, graph_.topology().peer(exit)) / offered) / fraction;
  }
  const MeshWalk::Trip trip{firsts, destinations, fractions, loads, turns};
  if (!adaptive()) {
    mesh_walk_.lay(trip, *tables_);
  } else if (firsts.size() >= kWideMesh) {
    mesh_walk_.lay(trip, *splits_);
  } else {
    for (std::size_t i = 0; i < destinations.size(); ++i) {
      for (const auto& [first, amount] : firsts) reached_.add(first, amount * fractions[i]);
      descend(destinations[i], grain_, loads, turns);
    }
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

/// Appends the ports that traffic leaves a switch by, with their fractions.
void Paths::choose_exits(std::uint32_t ways, double pieces) {
  const auto split = splits_->of(ways);
  if (split.size() <= 1 || pieces >= static_cast<double>(split.size())) {
    for (const Splits::Way& way : split) departures_.push_back({way.port, way.fraction});
    return;
  }
  // Steps of the golden ratio cover the range more evenly than random draws would.
  draw_ += std::numbers::phi - 1;
  if (draw_ >= 1) --draw_;
  const int count = std::max(1, static_cast<int>(pieces));
  for (int piece = 0; piece < count; ++piece) {
    // Adaptive routing evens the ports out, so the search starts where it would then end.
    const double drawn = (piece + draw_) / count;
    auto way = std::min(static_cast<std::size_t>(drawn * double(split.size())), split.size() - 1);
    while (way > 0 && split[way - 1].until >= drawn) --way;
    while (way + 1 < split.size() && split[way].until < drawn) ++way;
    departures_.push_back({split[way].port, 1.0 / count});
  }
}

/// Takes what is in reached_ to the destination, by adaptive routing.
void Paths::descend(const Destination& destination, double grain, SparseSums& loads, Turns* turns) {
  const auto exits_of = [this](SwitchIndex at) {
    return std::span{departures_}.subspan(exits_[at].begin, exits_[at].end - exits_[at].begin);
  };
  for (std::size_t wave = 0; wave < kLongestPath && !reached_.touched().empty(); ++wave) {
    departures_.clear();
    for (const SwitchIndex at : reached_.touched()) {
      const std::size_t begin = departures_.size();
      if (at == destination.last) {
        departures_.insert(departures_.end(), destination.exits.begin(), destination.exits.end());
      } else {
        choose_exits(graph_.ways(at, destination.last),
                     grain > 0 ? reached_[at] / grain : HUGE_VAL);
      }
      exits_[at] = {begin, departures_.size()};
    }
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
