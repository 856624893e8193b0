#include "analysis/congestion/findings.h"

#include <algorithm>

#include "analysis/congestion/harm.h"
#include "analysis/verdict.h"

namespace weft::analysis {
namespace {

/// What a root must cost, as a part of its link's rate, to be a tree, and to stay one.
constexpr double kLeastLoss = 0.1;
constexpr double kFaintLoss = 0.03;
/// Parts of what a port, and of what a job, had to send.
constexpr double kPlainSlowdown = 0.2;
constexpr double kFeltLoss = 0.06;
/// An all-to-all on a tapered fabric fills thousands of links. Tolls count them all.
constexpr std::size_t kMostTrees = 256;
constexpr std::size_t kMostVictimPorts = 1000;
constexpr double kLeastCulpritShare = 0.02;
/// The link coped with what a job sent before the trouble, so that counts for less.
constexpr double kIncumbentsDiscount = 0.4;
/// A job that loses enough to one cause is a victim of each tree that has this part in it.
constexpr double kLeastPartOfLoss = 0.02;
/// A job uses the fabric if its adapters send this part of their links' rate.
constexpr double kLeastSending = 0.001;
/// Links beside a root have room if they are busy or waiting for less than this, on average.
constexpr double kRoomy = 0.6;

bool is_fault(RootKind kind) {
  return kind == RootKind::kDegradedLink || kind == RootKind::kSlowReceiver;
}

class Finder {
 public:
  explicit Finder(const Evidence& evidence)
      : in_(evidence), readings_(evidence.readings), harm_(measure_harm(evidence)) {}

  Findings find() && {
    for (const auto& [port, root] : harm_.roots) describe(port, root);
    for (JobIndex job = 0; job < in_.tenants.size(); ++job) charge(job);

    for (auto& [port, root] : roots_) {
      CongestionTree& tree = root.tree;
      const bool hurts = !tree.victims.empty();
      if (hurts && root.main != kNoJob && !is_fault(tree.kind)) {
        const auto toll = found_.tolls.find(in_.tenants[root.main].key);
        if (toll != found_.tolls.end()) toll->second.caused = toll->second.watched;
      }
      const double loss = tree.lost / readings_.capacity[port];
      if (!hurts && !(loss >= kFaintLoss)) continue;
      std::ranges::stable_sort(tree.victims, std::greater{}, &Victim::loss);
      const bool clear = loss >= kLeastLoss && is_beyond_doubt(port);
      found_.sightings.push_back({std::move(tree), !hurts && !clear});
    }
    auto& sightings = found_.sightings;
    std::ranges::stable_sort(sightings, std::greater{},
                             [](const Sighting& sighting) { return sighting.tree.lost; });
    if (sightings.size() > kMostTrees) sightings.resize(kMostTrees);
    for (Sighting& sighting : sightings) add_detail(sighting.tree);
    return std::move(found_);
  }

 private:
  struct Root {
    CongestionTree tree;
    std::vector<double> shares;  ///< Of the blame, for each of the port's loads.
    JobIndex main = kNoJob;      ///< The largest culprit, unless more of the traffic is of no job.
  };

  /// The slight waits of many healthy ports can add up to as much as a jam costs. So one port must
  /// be
  /// slowed badly, or noticeably while the job that fills the root feels it as a whole.
  bool is_beyond_doubt(PortIndex root) const {
    const double worst = harm_.roots.at(root).worst_slowdown;
    const JobIndex main = roots_.at(root).main;
    const bool felt =
        main != kNoJob && harm_.jobs[main].lost >= kFeltLoss * harm_.jobs[main].wanted;
    return worst >= (felt ? kLeastSlowdown : kPlainSlowdown);
  }

  RootKind kind_of(PortIndex root) const {
    const bool faces_host = in_.graph.beyond(root) == kNoSwitch;
    if (faces_host && waits(readings_, root) && !is_full(readings_, root))
      return RootKind::kSlowReceiver;
    if (in_.degraded.contains(root)) return RootKind::kDegradedLink;
    // Traffic for one host may already have come together on the link before that host's own.
    const auto next = in_.jam.main_exit(root);
    const bool for_one_host = faces_host || (next && in_.graph.beyond(*next) == kNoSwitch);
    return for_one_host ? RootKind::kIncast : RootKind::kOversubscribed;
  }

  void describe(PortIndex port, const Harm::Root& harm) {
    Root& root = roots_[port];
    root.tree = {.root = in_.graph.topology().id(port), .kind = kind_of(port), .lost = harm.lost};
    const auto loads = in_.loads.on(port);
    double unexplained = known_or(readings_.sent[port], 0);
    double total = 0;
    for (const JobRate& load : loads) {
      const double before = in_.baseline.rate(port, in_.tenants[load.job].key);
      const double offered = offered_by(load, port);
      total += root.shares.emplace_back(offered - kIncumbentsDiscount * std::min(before, offered));
      unexplained -= load.rate;
    }
    // Traffic of no job is taken to be held back as much as the jobs' is.
    const double of_jobs = 1 - std::max(0.0, unexplained) / std::max(1.0, readings_.sent[port]);
    double largest = 1 - of_jobs;
    for (std::size_t i = 0; i < loads.size(); ++i) {
      root.shares[i] *= of_jobs / total;
      if (root.shares[i] > largest) root.main = loads[i].job;
      largest = std::max(largest, root.shares[i]);
    }
  }

  /// What the job would send through the root if that did not hold it back.
  double offered_by(const JobRate& load, PortIndex root) const {
    const auto& roots = harm_.jobs[load.job].roots;
    const auto harm = roots.find(root);
    if (harm == roots.end()) return load.rate;
    const auto [lost, wanted] = harm->second;
    return load.rate + std::min(lost, load.rate * lost / std::max(wanted - lost, 1.0));
  }

  /// Compares the root with the other links from its switch to the same tier.
  bool is_uneven(PortIndex root) const {
    const Topology& topology = in_.graph.topology();
    const auto tier_beyond = [&](PortIndex port) {
      return in_.layout.tiers[topology.owner(topology.peer(port))];
    };
    const bool downward = tier_beyond(root) < in_.layout.tiers[topology.owner(root)];
    double taken = 0;
    double beside = 0;
    const auto weigh = [&](PortIndex port) {
      if (port == root || std::isnan(readings_.utilization(port))) return;
      taken += readings_.utilization(port) + known_or(readings_.stall(port), 0);
      ++beside;
    };
    // The alternatives to a link down are the other links down into the same switch.
    const PortIndex lower_end = downward ? topology.peer(root) : root;
    for (const PortIndex port : in_.graph.ports(in_.graph.owner(lower_end))) {
      if (tier_beyond(port) == tier_beyond(lower_end)) weigh(downward ? topology.peer(port) : port);
    }
    return taken < kRoomy * beside;
  }

  std::vector<Culprit> culprits_at(PortIndex root) const {
    const auto loads = in_.loads.on(root);
    std::vector<Culprit> culprits;
    for (std::size_t i = 0; i < loads.size(); ++i) {
      const Tenant& tenant = in_.tenants[loads[i].job];
      Culprit culprit{tenant.key, std::min(1.0, roots_.at(root).shares[i]), loads[i].basis};
      if (!(culprit.share >= kLeastCulpritShare)) continue;
      for (const JobIndex other : tenant.lookalikes)
        culprit.indistinguishable.push_back(in_.tenants[other].key);
      culprits.push_back(std::move(culprit));
    }
    std::ranges::stable_sort(culprits, std::greater{}, &Culprit::share);
    return culprits;
  }

  void add_detail(CongestionTree& tree) {
    const Topology& topology = in_.graph.topology();
    const PortIndex root = *topology.index_of(tree.root);
    tree.peer = topology.port(root).peer;
    tree.name = in_.layout.name_of(root);
    tree.peer_name = in_.layout.name_of(topology.peer(root));
    tree.utilization = std::min(1.0, known_or(readings_.utilization(root), 0));
    tree.uneven = tree.kind == RootKind::kOversubscribed && is_uneven(root);
    tree.culprits = culprits_at(root);
    std::vector<PortIndex>& victims = harm_.roots[root].victim_ports;
    std::ranges::stable_sort(victims, std::greater{},
                             [&](PortIndex port) { return readings_.stall(port); });
    for (const PortIndex port : victims | std::views::take(kMostVictimPorts))
      tree.victim_ports.push_back(topology.id(port));
  }

  double rate_of(JobIndex job, PortIndex port) const {
    const auto loads = in_.loads.on(port);
    const auto found = std::ranges::find(loads, job, &JobRate::job);
    return found == loads.end() ? 0 : found->rate;
  }

  /// The part of a job's loss at a root that it would get back if it had the link to itself.
  double due_to_others(JobIndex job, PortIndex root, const Harm::AtRoot& harm) const {
    const double has = rate_of(job, root);
    const double wants = has * harm.wanted / std::max(harm.wanted - harm.lost, 1.0);
    const double room = readings_.sent[root];
    return wants > room && wants > has ? std::max(0.0, room - has) / (wants - has) : 1;
  }

  void blame(Toll& toll, JobIndex job, PortIndex root, Seconds lost) const {
    toll.lost.other_job += lost;
    const auto loads = in_.loads.on(root);
    const std::vector<double>& shares = roots_.at(root).shares;
    double others = 1;
    for (std::size_t i = 0; i < loads.size(); ++i) others -= loads[i].job == job ? shares[i] : 0;
    for (std::size_t i = 0; i < loads.size() && others > 0; ++i) {
      if (loads[i].job == job || shares[i] < kLeastCulpritShare * others) continue;
      Toll::Blame& blamed = toll.culprits[in_.tenants[loads[i].job].key];
      blamed.lost += lost * std::min(1.0, shares[i] / others);
      blamed.basis = std::min(blamed.basis, loads[i].basis);
    }
  }

  void charge(JobIndex job) {
    const Tenant& tenant = in_.tenants[job];
    const Harm::ToJob& harm = harm_.jobs[job];
    if (!harm.watched) return;
    Toll& toll = found_.tolls[tenant.key];
    toll.watched = tenant.present;
    if (!(harm.wanted > kLeastSending * readings_.capacity[tenant.seats[0].port])) return;
    toll.sending = tenant.present;
    toll.unreported = tenant.present * harm.unreported / harm.wanted;
    toll.lost.untraced = tenant.present * harm.untraced / harm.wanted;

    std::vector<PortAmount> inflicted;
    double own = 0;
    double own_incast = 0;
    for (const auto& [port, at_root] : harm.roots) {
      const Root& root = roots_.at(port);
      const double loss = at_root.lost / harm.wanted;
      if (is_fault(root.tree.kind)) {
        toll.lost.faulty_link += tenant.present * loss;
        inflicted.push_back({port, loss});
        continue;
      }
      const double by_others = loss * due_to_others(job, port, at_root);
      blame(toll, job, port, tenant.present * by_others);
      own += loss - by_others;
      if (root.tree.kind == RootKind::kIncast) own_incast += loss - by_others;
      if (root.main != job) inflicted.push_back({port, by_others});
    }
    // Packing the job would not win back what its receivers have no room for.
    const double pattern = std::min(own, std::max(own_incast, harm.beyond_receivers / harm.wanted));
    toll.lost.own_pattern = tenant.present * pattern;
    toll.lost.placement = tenant.present * (own - pattern);

    const double total = total_of(inflicted);
    if (total < kLeastSlowdown) return;
    toll.suffered = tenant.present;
    for (const auto& [port, loss] : inflicted) {
      if (loss < kLeastPartOfLoss * total) continue;
      const bool crosses = rate_of(job, port) > 0;
      roots_.at(port).tree.victims.push_back({tenant.key, loss, crosses});
    }
  }

  const Evidence& in_;
  const Readings& readings_;
  Harm harm_;
  std::map<PortIndex, Root> roots_;
  Findings found_;
};

}  // namespace

Findings find_congestion(const Evidence& evidence) { return Finder{evidence}.find(); }

}  // namespace weft::analysis
