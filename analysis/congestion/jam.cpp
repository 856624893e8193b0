#include "analysis/congestion/jam.h"

#include <algorithm>

namespace weft::analysis {
namespace {

/// Arbitration among bursts makes healthy ports wait a little.
constexpr double kLeastStall = 0.002;
constexpr double kNoticeable = 0.04;
/// A host that slows its traffic by less is not a slow receiver.
constexpr double kSlowHost = 0.1;
/// Headers, flow control and the jitter of reply times keep a full link from showing 1.
constexpr double kFull = 0.9;
/// A root that is full for only part of an interval is still this busy.
constexpr double kBusy = 0.4;
/// A smaller turn is the residue of a guess.
constexpr double kLeastTurn = 0.002;
constexpr double kNearlyAll = 0.85;
/// Two ports that are equally full may differ by this much, being read at different moments.
constexpr double kJitter = 0.02;
/// Of the roots that one port waits for, only the weightiest are kept.
constexpr std::size_t kMostRoots = 16;
constexpr int kDeepest = 32;

void keep_weightiest(std::vector<PortAmount>& roots) {
  if (roots.size() <= kMostRoots) return;
  const double all = total_of(roots);
  std::ranges::nth_element(roots, roots.begin() + kMostRoots, std::greater{}, &PortAmount::amount);
  roots.resize(kMostRoots);
  const double kept = total_of(roots);
  for (PortAmount& root : roots) root.amount *= all / kept;
}

}  // namespace

bool waits(const Readings& readings, PortIndex port) {
  return readings.stall(port) >= kLeastStall && readings.slowdown(port) >= kNoticeable;
}

bool is_full(const Readings& readings, PortIndex port) {
  return readings.utilization(port) >= kFull;
}

Jam::Jam(const SwitchGraph& graph, const Readings& readings, const Turns& turns)
    : graph_(graph),
      readings_(readings),
      turns_(turns),
      feeders_slowdown_(readings.size()),
      states_(readings.size()),
      roots_(readings.size()),
      mix_(readings.size()) {
  weigh_feeders();
  for (PortIndex port = 0; port < readings.size(); ++port) {
    if (waits(readings, port)) trace(port, 0);
  }
}

void Jam::weigh_feeders() {
  for (PortIndex port = 0; port < readings_.size(); ++port) {
    if (!turns_.has(port) || !waits(readings_, port)) continue;
    const double slowdown = readings_.slowdown(port);
    for (const PortIndex exit : graph_.ports(graph_.beyond(port))) {
      if (readings_.sent[exit] > 0)
        feeders_slowdown_[exit] += slowdown * turns_.amount(port, exit) / readings_.sent[exit];
    }
  }
}

/// How much the exit slows the traffic that queues for it. A full port that no feeder waits for is
/// only busy.
double Jam::pressure(PortIndex exit) const {
  constexpr double kSlightest = 0.01;
  const double own = waits(readings_, exit) ? readings_.slowdown(exit) : 0;
  if (!is_full(readings_, exit))
    return graph_.beyond(exit) == kNoSwitch && own < kSlowHost ? 0 : own;
  return std::clamp(std::max(own, feeders_slowdown_[exit]), kSlightest, 1.0);
}

/// The part of the exit's pressure that comes from further downstream. The rest is its own.
double Jam::passed_on(PortIndex exit) const {
  if (graph_.beyond(exit) == kNoSwitch || !waits(readings_, exit)) return 0;
  return readings_.slowdown(exit) / pressure(exit);
}

/// The exits of the next switch that the port's packets queue for, with fractions that add up to 1.
std::vector<PortAmount> Jam::blocked_exits(PortIndex port) const {
  std::vector<PortAmount> exits;
  const auto consider = [&](auto weigh) {
    for (const PortIndex exit : graph_.ports(graph_.beyond(port))) {
      if (exit == graph_.topology().peer(port) || states_[exit] == State::kTracing) continue;
      const double weight = weigh(exit, turns_.amount(port, exit) / (readings_.sent[port] + 1));
      if (weight > 0) exits.push_back({exit, weight});
    }
    return !exits.empty();
  };
  const auto along_turns = [&](PortIndex exit, double turn) {
    return turn < kLeastTurn ? 0 : std::sqrt(turn) * std::pow(pressure(exit), 3);
  };
  // The traffic may be unknown, or so slow that the fit has lost it.
  const auto anywhere = [&](PortIndex exit, double) {
    const double felt = pressure(exit);
    return felt < readings_.slowdown(port) / 2 ? 0 : std::pow(felt, 3);
  };
  // To keep a feeder waiting for part of the interval, a port must be full for at least as long.
  const auto in_bursts = [&](PortIndex exit, double turn) {
    const double busy = readings_.utilization(exit);
    const bool could = turn >= kLeastTurn && busy >= std::max(kBusy, readings_.stall(port)) &&
                       feeders_slowdown_[exit] >= readings_.slowdown(port) / 2;
    return could ? turn * std::pow(busy, 8) : 0;
  };
  if (!consider(along_turns) && !consider(anywhere)) consider(in_bursts);
  const double total = total_of(exits);
  for (PortAmount& exit : exits) exit.amount /= total;
  return exits;
}

std::optional<PortIndex> Jam::main_exit(PortIndex port) const {
  if (!turns_.has(port)) return std::nullopt;
  for (const PortIndex exit : graph_.ports(graph_.beyond(port))) {
    if (turns_.amount(port, exit) > kNearlyAll * readings_.sent[port]) return exit;
  }
  return std::nullopt;
}

/// Where the traffic for one host fills several links in a row, it queues for the first. But
/// widening that would gain nothing, so the root is the host's own link.
PortIndex Jam::settle(PortIndex root) const {
  PortIndex port = root;
  for (int hop = 0; hop < kDeepest && graph_.beyond(port) != kNoSwitch; ++hop) {
    const auto next = main_exit(port);
    if (!next || !(readings_.utilization(*next) >= readings_.utilization(root) - kJitter) ||
        turns_.amount(port, *next) < kNearlyAll * readings_.sent[*next]) {
      return root;
    }
    port = *next;
  }
  return port;
}

void Jam::trace(PortIndex port, int depth) {
  if (states_[port] != State::kUntraced || depth > kDeepest) return;
  if (graph_.beyond(port) == kNoSwitch) {
    if (pressure(port) > 0) roots_[port] = {{port, 1}};
    states_[port] = State::kTraced;
    return;
  }
  states_[port] = State::kTracing;
  const std::vector<PortAmount> exits = blocked_exits(port);
  for (const PortAmount& exit : exits) {
    if (passed_on(exit.port) > 0) trace(exit.port, depth + 1);
  }
  for (const auto& [exit, fraction] : exits) {
    // A full port whose own wait leads nowhere is the root after all.
    const bool is_root = is_full(readings_, exit) && roots_[exit].empty();
    const double passed = is_root ? 0 : passed_on(exit);
    mix_.add(settle(exit), fraction * (1 - passed));
    for (const auto& [root, part] : roots_[exit]) mix_.add(root, fraction * passed * part);
  }
  for (const PortIndex root : mix_.touched()) roots_[port].push_back({root, mix_[root]});
  mix_.clear();
  keep_weightiest(roots_[port]);
  states_[port] = State::kTraced;
}

}  // namespace weft::analysis
