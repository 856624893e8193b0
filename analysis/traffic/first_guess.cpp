#include "analysis/traffic/first_guess.h"

#include <algorithm>
#include <map>

#include "analysis/traffic/rails.h"

namespace weft::analysis {
namespace {

/// Below this part of a link's rate, traffic cannot be told from management and monitoring.
constexpr double kChatter = 0.001;
/// Headers, and the lag of reports, leave this much of a counter unreported.
constexpr double kReportingError = 0.1;
/// Hosts outside jobs exchange traffic with every job, so only the busiest are considered.
constexpr std::size_t kMostServers = 128;
/// A job's exchange with them is left out below this part of its traffic.
constexpr double kLeastExchange = 0.002;

/// Ports that talk among themselves: one rail of a job, or all that are in no job.
struct Group {
  JobIndex job = kNoJob;
  std::vector<PortAmount> senders;
  std::vector<PortAmount> receivers;
};

std::vector<PortAmount> scaled_to(std::vector<PortAmount> ports, double total) {
  const double factor = total / total_of(ports);
  for (PortAmount& port : ports) port.amount *= factor;
  return ports;
}

std::vector<PortAmount> busiest(std::vector<PortAmount> ports) {
  if (ports.size() <= kMostServers) return ports;
  std::ranges::stable_sort(ports, std::greater{}, &PortAmount::amount);
  ports.resize(kMostServers);
  std::ranges::sort(ports, {}, &PortAmount::port);
  return ports;
}

class Guesser {
 public:
  Guesser(const SwitchGraph& graph, const Readings& readings, std::span<const Tenant> tenants)
      : graph_(graph),
        readings_(readings),
        tenants_(tenants),
        sent_(readings.size()),
        received_(readings.size()) {}

  void take_reports(const HostDirectory& hosts) {
    for (JobIndex job = 0; job < tenants_.size(); ++job) {
      const JobFlows flows = job_rates(tenants_[job].key, tenants_[job].reports);
      const RailSplit rails{flows, hosts, readings_.sent};
      keep(job, Basis::kMeasured,
           rails.split([](const Volume& rate) { return rate.recent - rate.modelled; }));
      keep(job, Basis::kModelled, rails.split([](const Volume& rate) { return rate.modelled; }));
    }
    for (const Traffic& traffic : all_) add_ends(traffic, sent_, received_);
  }

  std::vector<Traffic> guess_the_rest() && {
    const std::vector<Group> groups = form_groups();
    const Group& outside = groups.back();
    const auto writes = split_exchange(groups, &Group::senders, &Group::receivers);
    const auto reads = split_exchange(groups, &Group::receivers, &Group::senders);
    const auto takers = busiest(outside.receivers);
    const auto givers = busiest(outside.senders);
    for (std::size_t i = 0; i + 1 < groups.size(); ++i) {
      const Group& group = groups[i];
      const double sent = total_of(group.senders);
      const double received = total_of(group.receivers);
      // Never ruled out: the links between switches may yet show it.
      const double within =
          std::max(std::min(sent - writes[i], received - reads[i]), std::min(sent, received) / 20);
      guess(group.job, group.senders, group.receivers, within);
      if (writes[i] > kLeastExchange * sent) guess(group.job, group.senders, takers, writes[i]);
      if (reads[i] > kLeastExchange * received) guess(group.job, givers, group.receivers, reads[i]);
    }
    guess(kNoJob, outside.senders, outside.receivers, std::min(writes.back(), reads.back()));
    return std::move(all_);
  }

 private:
  using Side = std::vector<PortAmount> Group::*;

  void keep(JobIndex job, Basis basis, Traffic traffic) {
    traffic.job = job;
    traffic.basis = basis;
    if (!traffic.flows.empty() || !traffic.meshes.empty()) all_.push_back(std::move(traffic));
  }

  void guess(JobIndex job, const std::vector<PortAmount>& senders,
             const std::vector<PortAmount>& receivers, double amount) {
    if (senders.empty() || receivers.empty() || amount <= 0) return;
    keep(job, Basis::kEstimated,
         {.meshes = {{scaled_to(senders, amount), scaled_to(receivers, 1)}}});
  }

  /// What a port counted beyond what was reported, if that is worth explaining.
  double unreported(PortIndex port, double reported) const {
    const double rest = readings_.sent[port] - reported;
    const bool matters = rest > kReportingError * readings_.sent[port] &&
                         rest > kChatter * known_or(readings_.capacity[port], 0);
    return matters ? rest : 0;
  }

  void enrol(Group& group, PortIndex port, double part) const {
    const double sent = part * unreported(port, sent_[port]);
    const double received = part * unreported(graph_.topology().peer(port), received_[port]);
    if (sent > 0) group.senders.push_back({port, sent});
    if (received > 0) group.receivers.push_back({port, received});
  }

  /// On a shared host, unreported traffic is far more likely to be of a job without an agent.
  double claim(const Tenant& tenant, const Tenant::Seat& seat) const {
    return tenant.present.count() * (seat.has_agent ? 0.01 : 1);
  }

  /// The hosts that are in no job come last.
  std::vector<Group> form_groups() const {
    std::vector<double> claims(readings_.size());
    for (const Tenant& tenant : tenants_) {
      for (const Tenant::Seat& seat : tenant.seats) claims[seat.port] += claim(tenant, seat);
    }
    std::vector<Group> groups;
    for (JobIndex job = 0; job < tenants_.size(); ++job) {
      const Tenant& tenant = tenants_[job];
      std::map<std::uint32_t, std::size_t> hosts_on_rail;
      for (const Tenant::Seat& seat : tenant.seats) ++hosts_on_rail[seat.rail];
      const bool alike = hosts_on_rail.begin()->second == hosts_on_rail.rbegin()->second;
      const std::size_t first = groups.size();
      groups.resize(first + (alike ? hosts_on_rail.size() : 1), {job});
      for (const Tenant::Seat& seat : tenant.seats) {
        enrol(groups[first + (alike ? seat.rail : 0)], seat.port,
              claim(tenant, seat) / claims[seat.port]);
      }
    }
    Group& outside = groups.emplace_back();
    for (PortIndex port = 0; port < readings_.size(); ++port) {
      if (claims[port] == 0 && graph_.owner(port) == kNoSwitch) enrol(outside, port, 1);
    }
    return groups;
  }

  /// Each group's part in what the hosts outside jobs received (or sent, with the sides swapped).
  /// A job that sent more than it received must have sent the surplus there; what remains is split
  /// as the groups' other traffic is.
  static std::vector<double> split_exchange(std::span<const Group> groups, Side near, Side far) {
    std::vector<double> surplus;
    std::vector<double> other;
    double all_surplus = 0;
    double all_other = 0;
    for (const Group& group : groups) {
      const double whole = total_of(group.*near);
      surplus.push_back(group.job == kNoJob ? 0 : std::max(0.0, whole - total_of(group.*far)));
      other.push_back(whole - surplus.back());
      all_surplus += surplus.back();
      all_other += other.back();
    }
    const double exchanged = total_of(groups.back().*far);
    const double remaining = std::max(exchanged - all_surplus, exchanged / 20);
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (all_surplus > exchanged) surplus[i] *= exchanged / all_surplus;
      if (all_other > 0) surplus[i] += other[i] * std::min(1.0, remaining / all_other);
    }
    return surplus;
  }

  const SwitchGraph& graph_;
  const Readings& readings_;
  std::span<const Tenant> tenants_;
  std::vector<Traffic> all_;
  std::vector<double> sent_;  ///< This and the next: as reported, by the host's port.
  std::vector<double> received_;
};

}  // namespace

std::vector<Traffic> first_guess(const SwitchGraph& graph, const HostDirectory& hosts,
                                 const Readings& readings, std::span<const Tenant> tenants) {
  Guesser guesser{graph, readings, tenants};
  guesser.take_reports(hosts);
  return std::move(guesser).guess_the_rest();
}

}  // namespace weft::analysis
