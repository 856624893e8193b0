#include "tools/sim/traffic.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/hosts.h"
#include "runtime/failure.h"

namespace weft::sim {
namespace {

/// A file may give the two ends different rates.
double link_capacity(const Fabric& fabric, PortIndex port) {
  const PortIndex far = fabric.topology().peer(port);
  return std::min(*capacity(fabric.link(port).rate), *capacity(fabric.link(far).rate)).value;
}

}  // namespace

Traffic::Traffic(const Fabric& fabric, Scenario scenario)
    : scenario_(std::move(scenario)), demands_(scenario_.workloads.size()) {
  add_streams(fabric);
  const std::size_t ports = fabric.topology().port_count();
  sent_.resize(ports);
  waited_.resize(ports);
  delivered_.resize(flows_.size());
  wanted_.resize(flows_.size());
  wishes_.resize(flows_.size());
  shares_ = share_links(flows_, std::vector<double>(ports));
  adopt(lay_out(fabric));
  advance_to({});
}

void Traffic::add_streams(const Fabric& fabric) {
  const Topology& topology = fabric.topology();
  const HostDirectory directory{topology};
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
          const double weight = 1 / static_cast<double>(peers.size());
          const PortIndex source = rails[from][rail];
          const PortIndex destination = rails[to][rail % rails[to].size()];
          if (!fabric.trace(fabric.arrival_at(source), topology.port(destination).lid)) {
            throw Failure(fmt::format("{}: no route leads from {} to {}", place,
                                      workload.hosts[from], workload.hosts[to]),
                          "choose hosts that are cabled to one another");
          }
          const double link_rate = link_capacity(fabric, source);
          streams_.push_back({index, from, to, source, destination, link_rate * weight});
          flows_.push_back({.weight = weight});
        }
      }
    }
  }
}

Traffic::Layout Traffic::lay_out(const Fabric& fabric) const {
  const Topology& topology = fabric.topology();
  Layout layout;
  for (PortIndex port = 0; port < topology.port_count(); ++port) {
    layout.capacities.push_back(link_capacity(fabric, port) * kUsableCapacity);
  }
  for (const Stream& stream : streams_) {
    auto& hops = layout.routes.emplace_back(std::in_place);
    const auto end = fabric.trace(fabric.arrival_at(stream.source),
                                  topology.port(stream.destination).lid, &*hops);
    if (!end || !fabric.trace(*end, topology.port(stream.source).lid)) hops.reset();
  }
  return layout;
}

void Traffic::adopt(Layout layout) {
  close_totals();
  capacities_ = std::move(layout.capacities);
  routed_.clear();
  for (std::size_t i = 0; i < flows_.size(); ++i) {
    routed_.push_back(layout.routes[i].has_value());
    flows_[i].hops = std::move(layout.routes[i]).value_or(std::vector<PortIndex>{});
  }
  share_anew();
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
  close_totals();
  share_anew();
}

void Traffic::close_totals() {
  for (PortIndex port = 0; port < sent_.size(); ++port) {
    sent_[port] = bytes_sent(port);
    waited_[port] = bytes_waited(port);
  }
  for (std::size_t i = 0; i < flows_.size(); ++i) {
    delivered_[i] = bytes_delivered(i);
    wanted_[i] = bytes_wanted(i);
  }
  changed_ = now_;
}

void Traffic::share_anew() {
  for (std::size_t i = 0; i < flows_.size(); ++i) {
    wishes_[i] = demands_[streams_[i].workload] * streams_[i].full_demand;
    flows_[i].demand = routed_[i] ? wishes_[i] : 0;
  }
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
  return wanted_[stream] + wishes_[stream] * seconds_since_change();
}

}  // namespace weft::sim
