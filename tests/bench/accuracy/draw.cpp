#include <algorithm>
#include <map>
#include <numeric>

#include "tests/bench/accuracy/case.h"
#include "tests/bench/accuracy/dice.h"
#include "tests/bench/accuracy/loads.h"

namespace weft::accuracy {
namespace {

using namespace std::chrono_literals;
using sim::Pattern;
using sim::Workload;

class Drawing {
 public:
  Drawing(Case& drawn, Dice& dice)
      : case_(drawn), dice_(dice), hosts_(drawn.site->hosts), free_(hosts_.size()) {
    std::iota(free_.begin(), free_.end(), 0);
    // Ids say nothing of a job's part.
    std::iota(ids_.begin(), ids_.end(), 101);
    dice_.shuffle(ids_);
  }

  /// False if there is nowhere to plant the trouble.
  bool run() {
    const Trouble trouble = case_.trouble;
    case_.onset = dice_.whole(2, 4) * 1s;
    servers_ = take(dice_.whole(trouble == Trouble::kStorageRead ? 6 : 2, 8), dice_.whole(1, 2));
    if (trouble == Trouble::kSeveral) {
      for (std::size_t left = dice_.whole(2, 3); left > 0; --left) {
        add_aggressor(Trouble(dice_.whole(0, std::size_t(Trouble::kStorageWrite))), 0.12);
      }
    } else if (trouble == Trouble::kUnevenRoutes) {
      add_aggressor(dice_.one_of({Trouble::kAllToAll, Trouble::kHalo}), 0.25);
      unbalance_leaf_of(workloads().back().hosts.front());
    } else if (trouble == Trouble::kSelfInflicted) {
      add_aggressor(dice_.one_of({Trouble::kIncast, Trouble::kRing, Trouble::kAllToAll}), 0.25);
    } else if (trouble < Trouble::kSeveral) {
      add_aggressor(trouble, 0.3);
    }
    add_bystanders();
    const double ceiling = trouble == Trouble::kCalm   ? dice_.between(0.05, 0.4)
                           : trouble == Trouble::kBusy ? dice_.between(0.85, 0.98)
                                                       : dice_.between(0.6, 0.95);
    const std::vector<double> loads = fit_demands(case_, ceiling);
    if (trouble == Trouble::kSlowReceiver && !slow_a_receiver(loads)) return false;
    if (trouble == Trouble::kDegradedLink && !degrade_a_link(loads, 0.35, 1)) return false;
    // A bad cable that nobody needs all of.
    if (is_healthy(trouble) && dice_.chance(0.2)) degrade_a_link(loads, 0, 0.15);
    add_noise();
    return true;
  }

 private:
  std::vector<Workload>& workloads() { return case_.scenario.workloads; }
  const Topology& topology() const { return case_.site->fabric.topology(); }

  /// As a scheduler would: in runs of neighbours, wherever there are free hosts.
  std::vector<std::string> take(std::size_t count, std::size_t runs) {
    std::vector<std::size_t> taken;
    count = std::min(count, free_.size());
    while (taken.size() < count) {
      const std::size_t length = std::min(count - taken.size(), (count + runs - 1) / runs);
      const auto first = free_.begin() + std::ptrdiff_t(dice_.whole(0, free_.size() - length));
      taken.insert(taken.end(), first, first + std::ptrdiff_t(length));
      free_.erase(first, first + std::ptrdiff_t(length));
    }
    std::ranges::sort(taken);
    std::vector<std::string> names;
    names.reserve(count);
    for (const std::size_t host : taken) names.push_back(hosts_[host].name);
    return names;
  }

  std::size_t size_up_to(double part, std::size_t least) {
    const auto most = static_cast<std::size_t>(part * static_cast<double>(hosts_.size()));
    return dice_.whole(least, std::max(least, std::min<std::size_t>(most, 40)));
  }

  std::vector<sim::Phase> phases(double demand, double chance, double least) {
    if (!dice_.chance(chance)) return {{sim::kStep, demand}};
    return {{dice_.whole(3, 6) * 1s, demand},
            {dice_.whole(1, 3) * 1s, demand * dice_.between(least, 0.9)}};
  }

  Workload new_job(Pattern pattern, std::vector<std::string> hosts) {
    const JobId id = ids_.back();
    ids_.pop_back();
    // Drawn in any case, so that both kinds of routing see the same dice.
    const bool lacks_agent = dice_.chance(0.5) && case_.adaptive;
    return {.job =
                sim::JobIdentity{
                    .id = id, .has_agent = !lacks_agent, .mpi_share = dice_.between(0.1, 0.6)},
            .hosts = std::move(hosts),
            .pattern = pattern,
            .variation = dice_.between(0, 0.2)};
  }

  void add_storage(const Workload& job, Pattern direction, std::vector<sim::Phase> demands) {
    Workload storage = job;
    storage.owner = job.job->id;
    storage.job.reset();
    storage.hosts.insert(storage.hosts.end(), servers_.begin(), servers_.end());
    storage.servers = static_cast<std::uint32_t>(servers_.size());
    storage.pattern = direction;
    storage.phases = std::move(demands);
    workloads().push_back(std::move(storage));
  }

  void add_aggressor(Trouble kind, double most_hosts) {
    static const std::map<Trouble, Pattern> kPatterns{{Trouble::kIncast, Pattern::kIncast},
                                                      {Trouble::kAllToAll, Pattern::kAllToAll},
                                                      {Trouble::kHalo, Pattern::kHalo},
                                                      {Trouble::kRing, Pattern::kRing}};
    const bool is_mpi = kPatterns.contains(kind);
    const std::size_t size = size_up_to(most_hosts, 8);
    auto hosts = take(size, dice_.whole(2, size / 2));
    if (dice_.chance(kind == Trouble::kRing ? 0.8 : 0.4)) dice_.shuffle(hosts);
    Workload job = new_job(is_mpi ? kPatterns.at(kind) : Pattern::kNone, std::move(hosts));
    job.start = case_.onset;
    const bool converges = kind == Trouble::kIncast || kind == Trouble::kStorageWrite;
    job.phases = phases(dice_.between(converges ? 0.3 : 0.7, 1), 0.25, 0.6);
    case_.culprits.insert(job.job->id);
    workloads().push_back(job);
    if (is_mpi) return;
    add_storage(job, kind == Trouble::kStorageRead ? Pattern::kRead : Pattern::kWrite, job.phases);
  }

  void add_bystanders() {
    const auto left_free =
        static_cast<std::size_t>(dice_.between(0.03, 0.3) * static_cast<double>(hosts_.size()));
    while (free_.size() >= left_free + 4 && !ids_.empty()) {
      const std::size_t size = size_up_to(0.2, 4);
      const Pattern pattern =
          dice_.one_of({Pattern::kRing, Pattern::kHalo, Pattern::kHalo, Pattern::kAllToAll,
                        Pattern::kAllToAll, Pattern::kPairs, Pattern::kPairs, Pattern::kNone});
      Workload job = new_job(pattern, take(size, dice_.whole(1, 4)));
      job.phases = phases(dice_.between(case_.trouble == Trouble::kBusy ? 0.6 : 0.1, 1), 0.3, 0.1);
      if (dice_.chance(0.1)) {
        job.start = dice_.whole(1, 4) * 1s;
      } else if (dice_.chance(0.1)) {
        job.duration = dice_.whole(7, 8) * 1s;
      }
      workloads().push_back(job);
      if (!dice_.chance(pattern == Pattern::kNone ? 0.7 : 0.15)) continue;
      const Pattern direction = dice_.one_of({Pattern::kRead, Pattern::kWrite});
      add_storage(job, direction, phases(dice_.between(0.01, 0.15), 0.3, 0.1));
    }
    // Backups and the like, which no job accounts for.
    for (std::size_t flows = dice_.whole(0, 2); flows > 0 && free_.size() >= 2; --flows) {
      workloads().push_back({.hosts = take(2, 2),
                             .pattern = Pattern::kIncast,
                             .phases = {{sim::kStep, dice_.between(0.01, 0.15)}}});
    }
  }

  void add_fault(std::string kind, NodeIndex node, std::map<std::string, std::string> keys) {
    keys["node"] = to_string(topology().nodes()[node].guid);
    case_.scenario.faults.push_back({std::move(kind), std::move(keys)});
  }

  std::string at_onset() const { return std::to_string(case_.onset / 1s) + "s"; }

  void unbalance_leaf_of(const std::string& host) {
    const PortIndex rail = std::ranges::find(hosts_, host, &Host::name)->rails.front();
    add_fault("uneven-uplinks", topology().owner(topology().peer(rail)),
              {{"share", std::to_string(dice_.between(0.4, 0.9))}});
  }

  bool slow_a_receiver(const std::vector<double>& loads) {
    const Workload& job = dice_.pick(workloads());
    if (!job.job) return false;
    const auto host = std::ranges::find(hosts_, dice_.pick(job.hosts), &Host::name);
    const PortIndex rail = dice_.pick(host->rails);
    const double share = loads[topology().peer(rail)] * dice_.between(0.1, 0.7);
    if (share < 0.01) return false;
    case_.culprits = {job.job->id};
    add_fault("slow-receiver", topology().owner(rail),
              {{"port", std::to_string(topology().port(rail).number)},
               {"share", std::to_string(share)},
               {"at", at_onset()}});
    return true;
  }

  /// One whose busier direction has a utilization in this range.
  bool degrade_a_link(const std::vector<double>& loads, double least, double most) {
    std::vector<PortIndex> ports;
    for (PortIndex port = 0; port < loads.size(); ++port) {
      const PortIndex far = topology().peer(port);
      const double used = std::max(loads[port], loads[far]);
      if (used >= least && used <= most && topology().port(port).rate.lanes == 4) {
        ports.push_back(port);
      }
    }
    if (ports.empty()) return false;
    const PortIndex port = dice_.pick(ports);
    const bool halves = dice_.chance(0.3) && topology().port(port).rate.speed >= LinkSpeed::kHdr;
    const bool from_start = dice_.chance(0.5) || is_healthy(case_.trouble);
    add_fault("link-degrade", topology().owner(port),
              {{"port", std::to_string(topology().port(port).number)},
               {"width", halves ? "2" : "1"},
               {"at", from_start ? "0s" : at_onset()}});
    return true;
  }

  void add_noise() {
    const double bursts = dice_.one_of({0.0, 0.005, 0.01, 0.02, 0.03});
    if (bursts > 0)
      case_.scenario.faults.push_back({"bursts", {{"share", std::to_string(bursts)}}});
    case_.noise = {.lost_samples = dice_.one_of({0.0, 0.0, 0.005, 0.02, 0.05}),
                   .lost_reports = dice_.one_of({0.0, 0.0, 0.01, 0.03}),
                   .jitter = Milliseconds{dice_.one_of({0, 1, 3, 10})},
                   .payload = dice_.between(0.95, 1)};
    if (dice_.chance(0.15)) case_.noise.lost_sweep = dice_.whole(1, kLength.count() - 1);
  }

  Case& case_;
  Dice& dice_;
  const std::vector<Host>& hosts_;
  std::vector<std::size_t> free_;  ///< Positions in `hosts_`, in order.
  std::vector<JobId> ids_ = std::vector<JobId>(24);
  std::vector<std::string> servers_;
};

}  // namespace

Trouble trouble_of(std::uint64_t seed) {
  const std::uint64_t place = seed % 8;
  if (place >= 5) return place == 5 ? Trouble::kCalm : Trouble::kBusy;
  return Trouble((seed / 8 * 5 + place) % std::size_t(Trouble::kCalm));
}

sim::Fabric Case::fabric() const {
  sim::Fabric copy = site->fabric;
  copy.route_adaptively(adaptive);
  return copy;
}

std::optional<Case> draw(std::uint64_t seed, unsigned attempt, bool adaptive,
                         std::span<const Site> sites) {
  // A fabric gets a few tries, or those that are easy to congest would crowd out the others.
  constexpr unsigned kTriesOnASite = 4;
  Dice dice{seed << 12 | attempt};
  Case drawn{.seed = seed,
             .trouble = trouble_of(seed),
             .site = &sites[sim::scatter(~(seed << 12 | attempt / kTriesOnASite)) % sites.size()],
             .adaptive = adaptive,
             .scenario = {.source = "seed " + std::to_string(seed)}};
  if (!Drawing{drawn, dice}.run()) return std::nullopt;
  if (!is_healthy(drawn.trouble) && !may_slow_somebody(drawn)) return std::nullopt;
  return drawn;
}

}  // namespace weft::accuracy
