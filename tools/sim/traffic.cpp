#include "tools/sim/traffic.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/failure.h"
#include "tools/sim/scatter.h"

namespace weft::sim {
namespace {

/// Under adaptive routing, the least number of flows that a sender's traffic is divided into.
constexpr std::uint32_t kFlowsPerSender = 16;

/// A file may give the two ends different rates.
double link_capacity(const Fabric& fabric, PortIndex port) {
  const PortIndex far = fabric.topology().peer(port);
  return std::min(*capacity(fabric.link(port).rate), *capacity(fabric.link(far).rate)).value;
}

}  // namespace

Traffic::Traffic(const Fabric& fabric, Scenario scenario)
    : scenario_(std::move(scenario)), demands_(scenario_.workloads.size()) {
  for (std::size_t i = 0; i < scenario_.workloads.size(); ++i) add_streams(fabric, i);
  const std::size_t ports = fabric.topology().port_count();
  sent_.resize(ports);
  waited_.resize(ports);
  for (auto* each : {&delivered_, &wanted_, &wishes_, &rates_}) each->resize(streams_.size());
  shares_ = share_links(flows_, std::vector<double>(ports));
  adopt(lay_out(fabric));
  require_routes();
  advance_to({});
}

void Traffic::add_streams(const Fabric& fabric, std::size_t index) {
  const Workload& workload = scenario_.workloads[index];
  const auto place = fmt::format("{}: line {}", scenario_.source, workload.line);
  std::vector<std::span<const PortIndex>> rails;
  for (const std::string& host : workload.hosts) {
    const auto all = fabric.hosts().rails(host);
    if (all.empty()) {
      throw Failure(fmt::format("{}: the fabric has no host {}", place, host),
                    "name hosts as their adapters' descriptions do");
    }
    rails.push_back(all.first(std::min(all.size(), workload.rails)));
  }
  const auto size = static_cast<std::uint32_t>(rails.size());
  for (std::uint32_t from = 0; from < size; ++from) {
    const auto peers = peers_of(workload.pattern, from, size, workload.servers);
    const auto count = static_cast<std::uint32_t>(peers.size());
    for (const std::uint32_t to : peers) {
      for (std::size_t rail = 0; rail < rails[from].size(); ++rail) {
        Stream stream{index, from, to, rails[from][rail], rails[to][rail % rails[to].size()]};

        // What a server sends follows from what its clients ask for.
        stream.full_demand = workload.pattern == Pattern::kRead
                                 ? link_capacity(fabric, stream.destination) *
                                       static_cast<double>(rails[to].size()) /
                                       static_cast<double>(workload.servers * rails[from].size())
                                 : link_capacity(fabric, stream.source) / count;
        stream.first_flow = static_cast<std::uint32_t>(flows_.size());
        if (fabric.routes_adaptively()) stream.flows = (kFlowsPerSender + count - 1) / count;
        streams_.push_back(stream);
        // Switches take turns among their inputs, so many flows give a sender no larger claim.
        flows_.insert(flows_.end(), stream.flows, {.weight = 1.0 / (count * stream.flows)});
      }
    }
  }
}

void Traffic::require_routes() const {
  for (std::size_t i = 0; i < streams_.size(); ++i) {
    if (routed_[i]) continue;
    const Workload& workload = scenario_.workloads[streams_[i].workload];
    throw Failure(
        fmt::format("{}: line {}: no route leads from {} to {}", scenario_.source, workload.line,
                    workload.hosts[streams_[i].from], workload.hosts[streams_[i].to]),
        "choose hosts that are cabled to one another");
  }
}

Traffic::Layout Traffic::lay_out(const Fabric& fabric) const {
  const Topology& topology = fabric.topology();
  Layout layout{.bursts = fabric.conditions().bursts};
  for (PortIndex port = 0; port < topology.port_count(); ++port) {
    layout.line_rates.push_back(link_capacity(fabric, port) * kUsableCapacity);
  }
  layout.capacities = layout.line_rates;
  for (const auto& [port, share] : fabric.conditions().drains) layout.capacities[port] *= share;
  std::vector<PortIndex> destinations;
  std::vector<PortIndex> hops;
  for (const Stream& stream : streams_) {
    auto& route = layout.routes.emplace_back(std::in_place);
    if (!scenario_.workloads[stream.workload].on_fabric) continue;
    hops.clear();
    const auto end = fabric.trace(fabric.arrival_at(stream.source),
                                  topology.port(stream.destination).lid, &hops);
    if (end &&
        (fabric.routes_both_ways() || fabric.trace(*end, topology.port(stream.source).lid))) {
      route = hops;
      destinations.push_back(stream.destination);
    } else {
      route.reset();
    }
  }
  if (fabric.routes_adaptively()) {
    layout.adaptive = std::make_shared<const AdaptiveRouting>(fabric, destinations);
  }
  return layout;
}

void Traffic::adopt(Layout layout) {
  close_totals();
  layout_ = std::move(layout);
  routed_.clear();
  for (auto& route : std::exchange(layout_.routes, {})) {
    const Stream& stream = streams_[routed_.size()];
    routed_.push_back(route.has_value());
    const auto own = std::span{flows_}.subspan(stream.first_flow, stream.flows);
    own.front().hops = std::move(route).value_or(std::vector<PortIndex>{});
    for (Flow& flow : own.subspan(1)) flow.hops = own.front().hops;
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
  for (std::size_t i = 0; i < streams_.size(); ++i) {
    delivered_[i] = bytes_delivered(i);
    wanted_[i] = bytes_wanted(i);
  }
  changed_ = now_;
}

void Traffic::share_anew() {
  for (std::size_t i = 0; i < streams_.size(); ++i) {
    const Stream& stream = streams_[i];
    wishes_[i] = demands_[stream.workload] * stream.full_demand;
    for (Flow& flow : std::span{flows_}.subspan(stream.first_flow, stream.flows)) {
      flow.demand = routed_[i] ? wishes_[i] / stream.flows : 0;
    }
  }
  if (layout_.adaptive) layout_.adaptive->spread(flows_, layout_.line_rates);
  shares_ = share_links(flows_, layout_.capacities, layout_.line_rates);
  for (std::size_t i = 0; i < streams_.size(); ++i) {
    const auto first = shares_.flow_rates.begin() + streams_[i].first_flow;
    rates_[i] = std::accumulate(first, first + streams_[i].flows, 0.0);
  }
  if (layout_.bursts > 0) add_bursts();
}

/// Most ports get little of it and a few get four times the mean.
void Traffic::add_bursts() {
  const auto step = static_cast<std::uint64_t>(now_ / kStep);
  for (PortIndex port = 0; port < sent_.size(); ++port) {
    const double rate = shares_.port_rates[port];
    const double luck = scattered_fraction(step << 32 | port);
    double& wait = shares_.port_waits[port];
    wait = std::min(wait + layout_.bursts * rate * 4 * luck * luck * luck,
                    std::max(0.0, layout_.line_rates[port] - rate));
  }
}

double Traffic::bytes_sent(PortIndex port) const {
  return sent_[port] + shares_.port_rates[port] * seconds_since_change();
}

double Traffic::bytes_waited(PortIndex port) const {
  return waited_[port] + shares_.port_waits[port] * seconds_since_change();
}

double Traffic::bytes_delivered(std::size_t stream) const {
  return delivered_[stream] + rates_[stream] * seconds_since_change();
}

double Traffic::bytes_wanted(std::size_t stream) const {
  return wanted_[stream] + wishes_[stream] * seconds_since_change();
}

}  // namespace weft::sim
