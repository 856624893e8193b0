#include "analysis/congestion/harm.h"

#include <algorithm>
#include <unordered_map>

namespace weft::analysis {
namespace {

/// A port is a root's victim if that explains this much of its wait.
constexpr double kLeastPart = 0.1;

class HarmMeter {
 public:
  explicit HarmMeter(const Evidence& evidence) : in_(evidence), readings_(evidence.readings) {
    harm_.jobs.resize(in_.tenants.size());
    for (JobIndex job = 0; job < in_.tenants.size(); ++job) {
      std::size_t known = 0;
      for (const Tenant::Seat& seat : in_.tenants[job].seats) {
        if (!std::isnan(readings_.sent[seat.port] + readings_.lost[seat.port])) ++known;
        if (waits(readings_, seat.port)) seated_.emplace(seat.port, job);
      }
      harm_.jobs[job].watched = 2 * known > in_.tenants[job].seats.size();
    }
  }

  Harm measure() && {
    std::map<PortIndex, double> lost_by_one;
    for (PortIndex port = 0; port < readings_.size(); ++port) {
      if (in_.graph.owner(port) == kNoSwitch) charge_sender(port);
      for (const auto& [root, part] : in_.jam.roots_of(port)) {
        Harm::Root& found = harm_.roots[root];
        found.worst_slowdown = std::max(found.worst_slowdown, part * readings_.slowdown(port));
        if (root != port && part >= kLeastPart) found.victim_ports.push_back(port);
        lost_by_one[root] = std::max(lost_by_one[root], part * readings_.lost[port]);
      }
    }
    // Where adapters do not count their wait, the port that lost most gives a lower bound.
    for (const auto& [root, lost] : lost_by_one) {
      if (harm_.roots[root].lost == 0) harm_.roots[root].lost = lost;
    }
    weigh_receivers();
    return std::move(harm_);
  }

 private:
  struct Owner {
    JobIndex job;
    double sent;            ///< Its part of what the adapter sent.
    double losing;          ///< Its part of what the adapter lost.
    double unreported = 1;  ///< The part of its traffic here that no agent told of.
  };

  std::vector<Owner> owners_of(PortIndex port) const {
    std::vector<Owner> owners;
    for (const JobRate& load : in_.loads.on(port)) {
      const double share = load.rate / readings_.sent[port];
      owners.push_back({load.job, share, share, load.unreported / load.rate});
    }
    if (owners.size() > 1 && waits(readings_, port)) split_loss(port, owners);
    if (!owners.empty()) return owners;
    // An adapter that is blocked altogether sends nothing to know its jobs by.
    const double share = 1 / static_cast<double>(seated_.count(port));
    for (auto [seat, end] = seated_.equal_range(port); seat != end; ++seat)
      owners.push_back({seat->second, share, share});
    return owners;
  }

  /// An adapter serves its connections in turn, so a job that asks little of a storage server still
  /// gets it. A job that gets less than before has lost the difference, and the rest of the wait is
  /// of those that ask for more than before.
  void split_loss(PortIndex port, std::vector<Owner>& owners) const {
    std::vector<double> changes;
    double fallen = 0;
    double risen = 0;
    double explained = 0;
    for (const Owner& owner : owners) {
      const double before = in_.baseline.rate(port, in_.tenants[owner.job].key);
      const double change = changes.emplace_back(owner.sent * readings_.sent[port] - before);
      (change < 0 ? fallen : risen) += change < 0 ? -change : change * change;
      explained += owner.sent;
    }
    const double by_fallen = risen > 0 ? std::min(1.0, fallen / readings_.lost[port]) : 1;
    for (std::size_t i = 0; i < owners.size() && fallen + risen > 0; ++i) {
      const double change = changes[i];
      const double part = change < 0   ? by_fallen * -change / fallen
                          : change > 0 ? (1 - by_fallen) * change * change / risen
                                       : 0;
      owners[i].losing = explained * part;
    }
  }

  /// An adapter that fills its own degraded link never waits. It is taken to want what the other
  /// hosts of its job do, or with no others to go by, a healthy link's worth.
  double lost_to_own_link(PortIndex port, std::span<const Owner> owners) const {
    const auto degraded = in_.degraded.find(port);
    if (degraded == in_.degraded.end() || !is_full(readings_, port)) return 0;
    std::vector<double> wants;
    for (const Owner& owner : owners) {
      for (const Tenant::Seat& seat : in_.tenants[owner.job].seats) {
        const double want = readings_.sent[seat.port] + readings_.lost[seat.port];
        if (seat.port != port && want > readings_.sent[port] / 10) wants.push_back(want);
      }
    }
    std::ranges::sort(wants);
    const double want = wants.empty() ? degraded->second : wants[wants.size() / 2];
    return std::max(0.0, std::min(want, degraded->second) - readings_.capacity[port]);
  }

  void charge_sender(PortIndex port) {
    if (std::isnan(readings_.sent[port])) return;
    const std::vector<Owner> owners = owners_of(port);
    const double waited = waits(readings_, port) ? readings_.lost[port] : 0;
    const double pinched = lost_to_own_link(port, owners);
    const auto wanted_by = [&](const Owner& owner) {
      return owner.sent * readings_.sent[port] + owner.losing * (waited + pinched);
    };
    const auto charge = [&](PortIndex root, double lost) {
      if (lost <= 0) return;
      harm_.roots[root].lost += lost;
      for (const Owner& owner : owners) {
        Harm::AtRoot& at_root = harm_.jobs[owner.job].roots[root];
        at_root.lost += owner.losing * lost;
        at_root.wanted += wanted_by(owner) * lost / (waited + pinched);
      }
    };
    double untraced = waited;
    for (const auto& [root, part] : in_.jam.roots_of(port)) {
      charge(root, waited * part);
      untraced -= waited * part;
    }
    charge(port, pinched);
    for (const Owner& owner : owners) {
      Harm::ToJob& job = harm_.jobs[owner.job];
      job.wanted += wanted_by(owner);
      job.lost += owner.losing * (waited + pinched);
      job.unreported += owner.unreported * owner.losing * (waited + pinched);
      job.untraced += owner.losing * std::max(0.0, untraced);
    }
  }

  /// Supposes that, unhindered, all of a job's traffic would grow alike.
  void weigh_receivers() {
    for (PortIndex port = 0; port < readings_.size(); ++port) {
      if (in_.graph.beyond(port) != kNoSwitch) continue;
      for (const JobRate& load : in_.loads.on(port)) {
        Harm::ToJob& job = harm_.jobs[load.job];
        const double offered = load.rate * job.wanted / std::max(job.wanted - job.lost, 1.0);
        if (offered > readings_.capacity[port])
          job.beyond_receivers =
              std::min(job.lost, job.beyond_receivers + offered - readings_.capacity[port]);
      }
    }
  }

  const Evidence& in_;
  const Readings& readings_;
  std::unordered_multimap<PortIndex, JobIndex> seated_;  ///< Only of adapters that wait.
  Harm harm_;
};

}  // namespace

Harm measure_harm(const Evidence& evidence) { return HarmMeter{evidence}.measure(); }

}  // namespace weft::analysis
