#include "tests/bench/accuracy/truth.h"

#include <algorithm>
#include <functional>

#include "tools/sim/fault_schedule.h"
#include "tools/sim/recorder.h"

namespace weft::accuracy {
namespace {

using namespace std::chrono_literals;
using sim::Scenario;

constexpr auto kLately = 3s;
constexpr double kVictimGain = 1.1;
/// A cause with this part of the largest one's effect is as good an answer.
constexpr double kTie = 0.9;
/// The least that a root holds back, as a part of its link.
constexpr double kLeastRoot = 0.02;

struct Bytes {
  double delivered = 0;
  double wanted = 0;
};

struct Outcome {
  std::map<JobId, Bytes> whole;
  std::map<JobId, Bytes> lately;
};

std::map<JobId, Bytes> totals_of(const sim::Traffic& traffic) {
  std::vector<Bytes> by_workload(traffic.scenario().workloads.size());
  for (std::size_t i = 0; i < traffic.streams().size(); ++i) {
    Bytes& bytes = by_workload[traffic.streams()[i].workload];
    bytes.delivered += traffic.bytes_delivered(i);
    bytes.wanted += traffic.bytes_wanted(i);
  }
  std::map<JobId, Bytes> totals;
  for (std::size_t i = 0; i < by_workload.size(); ++i) {
    Bytes& bytes = totals[job_of(traffic.scenario().workloads[i])];
    bytes.delivered += by_workload[i].delivered;
    bytes.wanted += by_workload[i].wanted;
  }
  return totals;
}

bool is_switch(const Topology& topology, PortIndex port) {
  return topology.node_of(port).kind == NodeKind::kSwitch;
}

enum class Trunks : std::uint8_t { kAsCabled, kUnlimited };
using Observer = std::function<void(const sim::Fabric&, const sim::Traffic&)>;

/// `observe` is called at the start of each of the last seconds.
Outcome play(const Case& drawn, Scenario scenario, Trunks trunks = Trunks::kAsCabled,
             const Observer& observe = {}) {
  std::erase_if(scenario.faults, [](const sim::Fault& fault) { return fault.kind == "bursts"; });
  sim::Fabric fabric = drawn.fabric();
  sim::Traffic traffic{fabric, std::move(scenario)};
  sim::CounterBank counters{fabric, traffic};
  sim::FaultSchedule faults{fabric, traffic, counters, sim::Recording{}.manager_delay};
  if (trunks == Trunks::kUnlimited) {
    faults.on_change = [&] {
      const Topology& topology = fabric.topology();
      auto layout = traffic.lay_out(fabric);
      for (PortIndex port = 0; port < topology.port_count(); ++port) {
        if (!is_switch(topology, port) || !is_switch(topology, topology.peer(port))) continue;
        layout.capacities[port] = layout.line_rates[port] *= 1e6;
      }
      traffic.adopt(std::move(layout));
    };
    faults.on_change();
  }
  std::map<JobId, Bytes> earlier;
  for (auto moment = kLength - kLately; moment <= kLength; ++moment) {
    faults.advance_to(moment);
    traffic.advance_to(moment);
    if (earlier.empty()) earlier = totals_of(traffic);
    if (observe && moment < kLength) observe(fabric, traffic);
  }
  Outcome outcome{totals_of(traffic)};
  for (const auto& [job, bytes] : outcome.whole) {
    outcome.lately[job] = {bytes.delivered - earlier[job].delivered,
                           bytes.wanted - earlier[job].wanted};
  }
  return outcome;
}

Scenario without(Scenario scenario, const std::function<bool(JobId)>& is_taken_away) {
  std::erase_if(scenario.workloads,
                [&](const sim::Workload& workload) { return is_taken_away(job_of(workload)); });
  return scenario;
}

Scenario mended(Scenario scenario) {
  std::erase_if(scenario.faults, [](const sim::Fault& fault) {
    return fault.kind == "link-degrade" || fault.kind == "slow-receiver";
  });
  return scenario;
}

/// Collects the links that are full while flows across them want more.
class RootFinder {
 public:
  void observe(const sim::Fabric& fabric, const sim::Traffic& traffic) {
    const sim::Shares& shares = traffic.shares();
    for (std::size_t i = 0; i < traffic.flows().size(); ++i) {
      const sim::Flow& flow = traffic.flows()[i];
      const double unmet = flow.demand - shares.flow_rates[i];
      if (unmet <= 0) continue;
      for (const PortIndex port : flow.hops) {
        if (shares.port_rates[port] < 0.99 * traffic.capacities()[port]) continue;
        Full& full = full_[port];
        full.held_back += unmet / kLately.count();
        full.by_destination[flow.hops.back()] += unmet / kLately.count();
        full.slow = fabric.conditions().drains.contains(port);
        full.degraded = fabric.conditions().rates.contains(port);
        full.capacity = traffic.capacities()[port];
      }
    }
  }

  std::vector<TrueRoot> roots(const Topology& topology, bool adaptive) const {
    std::vector<TrueRoot> roots;
    for (const auto& [port, full] : full_) {
      if (full.held_back < kLeastRoot * full.capacity) continue;
      roots.push_back({topology.id(port), kind_of(full), full.held_back});
    }
    std::ranges::stable_sort(roots, std::greater{}, &TrueRoot::held_back);
    const auto far_node = [&](PortId port) {
      return topology.port(*topology.index_of(port)).peer.guid;
    };
    for (TrueRoot& root : roots) {
      const TrueRoot& first = roots.front();
      // Adaptive routing makes one bottleneck of the links that leave or enter a switch together.
      const bool beside =
          adaptive && root.kind == first.kind && first.kind == RootKind::kOversubscribed &&
          (root.port.guid == first.port.guid || far_node(root.port) == far_node(first.port));
      root.worst = beside || root.held_back >= kTie * first.held_back;
    }
    return roots;
  }

 private:
  struct Full {
    double held_back = 0;
    std::map<PortIndex, double> by_destination;
    double capacity = 0;
    bool slow = false;
    bool degraded = false;
  };

  static RootKind kind_of(const Full& full) {
    if (full.degraded) return RootKind::kDegradedLink;
    if (full.slow) return RootKind::kSlowReceiver;
    const bool converges = std::ranges::any_of(
        full.by_destination, [&](const auto& to) { return to.second >= kTie * full.held_back; });
    return converges ? RootKind::kIncast : RootKind::kOversubscribed;
  }

  std::map<PortIndex, Full> full_;
};

template <typename Key>
std::vector<Key> largest(std::vector<std::pair<Key, double>> effects) {
  std::ranges::stable_sort(effects, std::greater{}, &std::pair<Key, double>::second);
  std::vector<Key> keys;
  for (const auto& [key, effect] : effects) {
    if (keys.empty() || effect >= kTie * effects.front().second) keys.push_back(key);
  }
  return keys;
}

double lost_lately(const Outcome& outcome) {
  double lost = 0;
  for (const auto& [job, bytes] : outcome.lately) lost += bytes.wanted - bytes.delivered;
  return lost;
}

/// Those whose absence gives the fabric back most of the bandwidth that it lost.
std::set<JobId> top_culprits(const Case& drawn, const Outcome& actual) {
  if (drawn.culprits.size() < 2) return drawn.culprits;
  std::vector<std::pair<JobId, double>> reliefs;
  for (const JobId culprit : drawn.culprits) {
    const Scenario rest = without(drawn.scenario, [&](JobId job) { return job == culprit; });
    reliefs.emplace_back(culprit, lost_lately(actual) - lost_lately(play(drawn, rest)));
  }
  const std::vector<JobId> top = largest(reliefs);
  return {top.begin(), top.end()};
}

/// `if_mended` is what the job delivers among the others once degraded links and slow receivers are
/// mended.
std::vector<Verdict> verdicts_of(const Case& drawn, JobId job, Bytes actual, double if_mended) {
  if (actual.wanted <= kVictimGain * actual.delivered) return {Verdict::kNotNetwork};
  const Scenario alone = without(drawn.scenario, [&](JobId other) { return other != job; });
  const Scenario sound = mended(alone);
  const auto delivered = [&](const Scenario& scenario, Trunks trunks) {
    return play(drawn, scenario, trunks).whole.at(job).delivered;
  };
  const double if_alone = delivered(alone, Trunks::kAsCabled);
  const double if_sound =
      sound.faults.size() == alone.faults.size() ? if_alone : delivered(sound, Trunks::kAsCabled);
  const double if_packed =
      if_sound >= 0.999 * actual.wanted ? if_sound : delivered(sound, Trunks::kUnlimited);
  return largest<Verdict>({{Verdict::kFaultyLink, if_mended - actual.delivered},
                           {Verdict::kOtherJob, if_alone - actual.delivered},
                           {Verdict::kPlacement, if_packed - if_sound},
                           {Verdict::kOwnPattern, actual.wanted - if_packed}});
}

/// Whether it lost enough to be a victim. A self-inflicted case asks that of its culprit.
bool slows_somebody(const Case& drawn, const Outcome& actual) {
  return std::ranges::any_of(actual.lately, [&](const auto& entry) {
    const auto& [job, bytes] = entry;
    return job != 0 && drawn.culprits.contains(job) == drawn.may_hurt_only_itself() &&
           bytes.wanted > kVictimGain * bytes.delivered;
  });
}

}  // namespace

std::optional<Truth> find_truth(const Case& drawn) {
  RootFinder finder;
  const Outcome actual =
      play(drawn, drawn.scenario, Trunks::kAsCabled,
           [&](const auto& fabric, const auto& traffic) { finder.observe(fabric, traffic); });
  Truth truth{.roots = finder.roots(drawn.site->fabric.topology(), drawn.adaptive)};
  const bool healthy = is_healthy(drawn.trouble);
  if (healthy != truth.roots.empty() || healthy == slows_somebody(drawn, actual)) {
    return std::nullopt;
  }
  const Scenario rest =
      without(drawn.scenario, [&](JobId job) { return drawn.culprits.contains(job); });
  const Outcome relieved = healthy ? actual : play(drawn, mended(rest));
  for (const auto& [job, bytes] : actual.lately) {
    if (job == 0) continue;
    const Bytes whole = actual.whole.at(job);
    TrueJob& known = truth.jobs[job];
    if (whole.wanted > 0) known.loss = 1 - whole.delivered / whole.wanted;
    if (healthy && known.loss > 0.01) return std::nullopt;
    if (drawn.culprits.contains(job) || bytes.delivered <= 0) continue;
    known.late_gain = relieved.lately.at(job).delivered / bytes.delivered - 1;
    if (1 + known.late_gain >= kVictimGain) truth.victims.insert(job);
  }
  if (!healthy && truth.victims.empty() && !drawn.may_hurt_only_itself()) return std::nullopt;
  truth.top_culprits = top_culprits(drawn, actual);
  const Outcome if_mended = drawn.trouble == Trouble::kDegradedLink ? relieved
                            : drawn.trouble == Trouble::kSlowReceiver
                                ? play(drawn, mended(drawn.scenario))
                                : actual;
  for (auto& [job, known] : truth.jobs) {
    known.verdicts =
        verdicts_of(drawn, job, actual.whole.at(job), if_mended.whole.at(job).delivered);
  }
  return truth;
}

}  // namespace weft::accuracy
