#include "tools/sim/traffic.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/hosts.h"
#include "runtime/failure.h"

namespace weft::sim {

Traffic::Traffic(const Fabric& fabric, Scenario scenario)
    : scenario_(std::move(scenario)), demands_(scenario_.workloads.size()) {
  const Topology& topology = fabric.topology();
  for (PortIndex port = 0; port < topology.port_count(); ++port) {
    const BytesPerSecond slower = std::min(*capacity(topology.port(port).rate),
                                           *capacity(topology.port(topology.peer(port)).rate));
    capacities_.push_back(slower.value * kUsableCapacity);
  }
  lay_flows(fabric);
  shares_ = share_links(flows_, capacities_);
  sent_.resize(capacities_.size());
  waited_.resize(capacities_.size());
  delivered_.resize(flows_.size());
  wanted_.resize(flows_.size());
  advance_to({});
}

void Traffic::lay_flows(const Fabric& fabric) {
  const HostDirectory directory{fabric.topology()};
  const RouteTracer tracer{fabric.topology(), fabric.routes()};
  for (std::size_t index = 0; index < scenario_.workloads.size(); ++index) {
    const Workload& workload = scenario_.workloads[index];
    const auto place = fmt::format("{}: line {}", scenario_.source, workload.line);
    std::vector<std::span<const PortIndex>> rails;
    for (const std::string& host : workload.hosts) {
      if (rails.emplace_back(directory.rails(host)).empty()) {
        throw Failure(fmt::format("{}: the fabric has no host {}", place, host),
                      "name hosts as their adapters' descriptions do");
      }
    }
    const auto size = static_cast<std::uint32_t>(rails.size());
    for (std::uint32_t from = 0; from < size; ++from) {
      const auto peers = peers_of(workload.pattern, from, size);
      for (const std::uint32_t to : peers) {
        for (std::size_t rail = 0; rail < rails[from].size(); ++rail) {
          // Switches take turns among their inputs, so many flows give a sender no larger claim.
          Flow flow{.weight = 1 / static_cast<double>(peers.size())};
          const PortIndex source = rails[from][rail];
          if (tracer.trace(source, rails[to][rail % rails[to].size()], flow.hops) !=
              TraceOutcome::kDelivered) {
            throw Failure(fmt::format("{}: no route leads from {} to {}", place,
                                      workload.hosts[from], workload.hosts[to]),
                          "choose hosts that are cabled to one another");
          }
          const double link_rate = capacities_[source] / kUsableCapacity;
          streams_.push_back({index, from, to, link_rate * flow.weight});
          flows_.push_back(std::move(flow));
        }
      }
    }
  }
}

void Traffic::advance_to(Elapsed moment) {
  for (; next_step_ <= moment; next_step_ += kStep) {
    now_ = next_step_;
    take_step();
  }
  now_ = std::max(now_, moment);
}

void Traffic::take_step() {
  bool changed = false;
  for (std::size_t i = 0; i < demands_.size(); ++i) {
    const double demand = scenario_.workloads[i].demand_at(now_);
    changed |= std::exchange(demands_[i], demand) != demand;
  }
  if (!changed) return;
  for (PortIndex port = 0; port < sent_.size(); ++port) {
    sent_[port] = bytes_sent(port);
    waited_[port] = bytes_waited(port);
  }
  for (std::size_t i = 0; i < flows_.size(); ++i) {
    delivered_[i] = bytes_delivered(i);
    wanted_[i] = bytes_wanted(i);
    flows_[i].demand = demands_[streams_[i].workload] * streams_[i].full_demand;
  }
  changed_ = now_;
  shares_ = share_links(flows_, capacities_);
}

double Traffic::seconds_since_change() const {
  return std::chrono::duration<double>(now_ - changed_).count();
}

double Traffic::bytes_sent(PortIndex port) const {
  return sent_[port] + shares_.port_rates[port] * seconds_since_change();
}

double Traffic::bytes_waited(PortIndex port) const {
  return waited_[port] + shares_.port_waits[port] * seconds_since_change();
}

double Traffic::bytes_delivered(std::size_t stream) const {
  return delivered_[stream] + shares_.flow_rates[stream] * seconds_since_change();
}

double Traffic::bytes_wanted(std::size_t stream) const {
  return wanted_[stream] + flows_[stream].demand * seconds_since_change();
}

}  // namespace weft::sim
