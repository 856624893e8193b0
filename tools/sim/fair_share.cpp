#include "tools/sim/fair_share.h"

#include <algorithm>
#include <queue>
#include <utility>

namespace weft::sim {
namespace {

using FlowIndex = std::uint32_t;

/// Progressive filling. The level is the rate of each flow still rising, per unit of weight.
class Filling {
 public:
  Filling(std::span<const Flow> flows, std::span<const double> capacities,
          std::span<const double> line_rates)
      : flows_(flows),
        capacities_(capacities),
        line_rates_(line_rates),
        links_(capacities.size()),
        rising_(flows.size()) {
    shares_.flow_rates.resize(flows.size());
    shares_.port_rates.resize(capacities.size());
    shares_.port_waits.resize(capacities.size());
    for (FlowIndex flow = 0; flow < flows.size(); ++flow) {
      if (flows[flow].demand > 0) by_demand_.push_back(flow);
    }
    std::vector<double> levels(flows.size());
    for (const FlowIndex flow : by_demand_) levels[flow] = sated_at(flow);
    std::ranges::stable_sort(by_demand_, {}, [&](FlowIndex flow) { return levels[flow]; });
    list_members();
  }

  Shares run() && {
    for (const FlowIndex flow : by_demand_) {
      while (rising_[flow] && !filling_.empty() && filling_.top().first < sated_at(flow)) {
        fill_next_link();
      }
      if (rising_[flow]) settle(flow, flows_[flow].demand);
    }
    add_waits();
    return std::move(shares_);
  }

 private:
  struct Link {
    std::uint32_t first_member = 0;
    std::uint32_t members = 0;
    std::uint32_t rising = 0;
    double rising_weight = 0;
    bool held = false;  ///< Full, or backed up from further on.
  };

  double sated_at(FlowIndex flow) const { return flows_[flow].demand / flows_[flow].weight; }

  double full_at(PortIndex port) const {
    return (capacities_[port] - shares_.port_rates[port]) / links_[port].rising_weight;
  }

  void list_members() {
    for (const FlowIndex flow : by_demand_) {
      rising_[flow] = true;
      for (const PortIndex port : flows_[flow].hops) {
        ++links_[port].rising;
        links_[port].rising_weight += flows_[flow].weight;
      }
    }
    std::uint32_t total = 0;
    for (PortIndex port = 0; port < links_.size(); ++port) {
      links_[port].first_member = total;
      total += links_[port].rising;
      if (links_[port].rising > 0) filling_.emplace(full_at(port), port);
    }
    members_.resize(total);
    for (const FlowIndex flow : by_demand_) {
      for (const PortIndex port : flows_[flow].hops) {
        members_[links_[port].first_member + links_[port].members++] = flow;
      }
    }
  }

  void fill_next_link() {
    const auto [expected, port] = filling_.top();
    filling_.pop();
    if (links_[port].rising == 0) return;
    // Flows that have settled since the link was queued can only have left more room.
    const double level = full_at(port);
    if (level > expected) {
      filling_.emplace(level, port);
    } else {
      hold_back(port, level);
    }
  }

  /// Stops the flows on a full link at `level`, and spreads the jam toward their senders.
  void hold_back(PortIndex root, double level) {
    std::vector<PortIndex> jammed{root};
    links_[root].held = true;
    while (!jammed.empty()) {
      const PortIndex port = jammed.back();
      jammed.pop_back();
      const Link& link = links_[port];
      for (const FlowIndex flow : std::span{members_}.subspan(link.first_member, link.members)) {
        if (!rising_[flow]) continue;
        settle(flow, std::min(flows_[flow].demand, level * flows_[flow].weight));
        for (const PortIndex feeder : flows_[flow].hops) {
          if (feeder == port) break;
          if (!std::exchange(links_[feeder].held, true)) jammed.push_back(feeder);
        }
      }
    }
  }

  void settle(FlowIndex flow, double rate) {
    rising_[flow] = false;
    shares_.flow_rates[flow] = rate;
    for (const PortIndex port : flows_[flow].hops) {
      shares_.port_rates[port] += rate;
      --links_[port].rising;
      links_[port].rising_weight -= flows_[flow].weight;
    }
  }

  /// A held port waits for as long as its flows' unmet demand would have kept it busy, but not
  /// while it sends: so a full one does not wait.
  void add_waits() {
    for (PortIndex port = 0; port < links_.size(); ++port) {
      const Link& link = links_[port];
      if (!link.held) continue;
      double unmet = 0;
      for (const FlowIndex flow : std::span{members_}.subspan(link.first_member, link.members)) {
        unmet += flows_[flow].demand - shares_.flow_rates[flow];
      }
      shares_.port_waits[port] =
          std::max(0.0, std::min(unmet, line_rates_[port] - shares_.port_rates[port]));
    }
  }

  using FullAt = std::pair<double, PortIndex>;

  std::span<const Flow> flows_;
  std::span<const double> capacities_;
  std::span<const double> line_rates_;
  std::vector<Link> links_;
  std::vector<FlowIndex> members_;  ///< The flows of each link, link after link.
  std::vector<FlowIndex> by_demand_;
  std::vector<bool> rising_;
  std::priority_queue<FullAt, std::vector<FullAt>, std::greater<>> filling_;
  Shares shares_;
};

}  // namespace

Shares share_links(std::span<const Flow> flows, std::span<const double> capacities,
                   std::span<const double> line_rates) {
  // Most of the time nothing is full, and every flow simply has its demand.
  Shares sated{.port_rates = std::vector<double>(capacities.size()),
               .port_waits = std::vector<double>(capacities.size())};
  sated.flow_rates.reserve(flows.size());
  for (const Flow& flow : flows) {
    sated.flow_rates.push_back(flow.demand);
    if (flow.demand <= 0) continue;
    for (const PortIndex port : flow.hops) {
      sated.port_rates[port] += flow.demand;
      if (sated.port_rates[port] > capacities[port])
        return Filling{flows, capacities, line_rates}.run();
    }
  }
  return sated;
}

}  // namespace weft::sim
