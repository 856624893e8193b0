#pragma once

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "analysis/congestion/diagnostician.h"
#include "analysis/verdict.h"
#include "tests/support/samples.h"

namespace weft::analysis {

/// Three leaves of four hosts, h0 to h11, under two spines. Traffic for an even host goes by spine
/// 0. Tests state what flows and what waits, as fractions of a link, and the rig sweeps.
class DiagnosisRig : public testing::Test {
 protected:
  static constexpr int kHosts = 12;
  static constexpr double kLink = 12.5e9;

  static PortId host(int number) { return {Guid{0x100U + number}, 1}; }
  static PortId to_host(int number) {
    return {Guid{0x10U + number / 4}, PortNumber(1 + number % 4)};
  }
  static PortId up(int leaf, int spine) { return {Guid{0x10U + leaf}, PortNumber(5 + spine)}; }
  static PortId down(int spine, int leaf) { return {Guid{0x20U + spine}, PortNumber(1 + leaf)}; }
  static std::string name(int number) { return "h" + std::to_string(number); }

  DiagnosisRig() {
    build();
    route(0);
  }

  void build(std::optional<PortId> degraded = {}) {
    std::map<Guid, Node> nodes;
    const auto cable = [&](PortId a, PortId b) {
      const LinkRate full{4, LinkSpeed::kEdr};
      const LinkRate rate = a == degraded ? LinkRate{1, LinkSpeed::kEdr} : full;
      for (const auto& [near, far] : {std::pair{a, b}, std::pair{b, a}}) {
        Node& node = nodes[near.guid];
        const bool is_host = near.guid.value >= 0x100;
        node.guid = near.guid;
        node.kind = is_host ? NodeKind::kAdapter : NodeKind::kSwitch;
        node.description = is_host ? name(int(near.guid.value - 0x100)) + " mlx5_0" : "switch";
        node.port_count = 6;
        node.tick = 7;
        node.ports.push_back({near.port, near.guid, Lid(near.guid.value), 0, rate, far, full});
      }
    };
    for (int number = 0; number < kHosts; ++number) cable(host(number), to_host(number));
    for (int link = 0; link < 6; ++link) cable(up(link / 2, link % 2), down(link % 2, link / 2));
    std::vector<Node> list;
    list.reserve(nodes.size());
    for (const auto& [guid, node] : nodes) list.push_back(node);
    view_.layout = std::make_shared<const FabricLayout>(std::make_shared<const Topology>(list));
  }

  /// With `shift` 1, the spines trade their destinations.
  void route(int shift) {
    std::map<Guid, std::vector<PortNumber>> tables;
    const auto enter = [&](int number, PortId exit) {
      tables[exit.guid].resize(0x100 + kHosts, kNoRoute);
      tables[exit.guid][0x100 + number] = exit.port;
    };
    for (int number = 0; number < kHosts; ++number) {
      for (int leaf = 0; leaf < 3; ++leaf) enter(number, up(leaf, (number + shift) % 2));
      for (int spine = 0; spine < 2; ++spine) enter(number, down(spine, number / 4));
      enter(number, to_host(number));
    }
    Routes routes;
    for (const auto& [guid, ports] : tables)
      routes[guid] = std::make_shared<const ForwardingTable>(ForwardingTable{guid, ports});
    view_.routes = std::make_shared<const Routes>(routes);
    shift_ = shift;
  }

  void job(const std::string& id, const std::vector<int>& hosts) {
    Job listed{.key = {"c", id}, .start = samples::at(now_), .scheduled = true};
    for (const int number : hosts) listed.hosts.push_back(name(number));
    jobs_[id] = listed;
  }

  /// `stall` is that of the sender's adapter. `spread` splits the flow over both spines.
  void flow(int from, int to, double rate, double stall = 0, bool spread = false) {
    sent_[host(from)] += rate;
    stalls_[host(from)] += stall;
    sent_[to_host(to)] += rate;
    for (int spine = 0; spine < 2 && from / 4 != to / 4; ++spine) {
      const double part = spread ? 0.5 : double(spine == (to + shift_) % 2);
      sent_[up(from / 4, spine)] += part * rate;
      sent_[down(spine, to / 4)] += part * rate;
    }
  }

  /// The job's agents report that flow. A host's rank is its number.
  void report(const std::string& id, int from, int to, double rate) {
    reported_[{id, from}].push_back({.peer = Rank(to), .bytes = std::uint64_t(rate * kLink)});
    reported_[{id, to}];
  }

  void stall(PortId port, double fraction) { stalls_[port] = fraction; }

  void quiet() {
    sent_.clear();
    stalls_.clear();
    reported_.clear();
  }

  void run(int seconds) {
    if (!view_.last_sweep) sweep();
    for (int i = 0; i < seconds; ++i) {
      ++now_;
      sweep();
    }
  }

  std::vector<StandingTree> trees() const { return diagnostician_->congestion().trees; }

  Judgement judgement(const std::string& id) {
    return judge(jobs_.at(id), {&tolls_[{"c", id}], 1}, std::nullopt, samples::at(now_));
  }

  /// Of the latest second, as fractions of a link. What no job explains is under "".
  std::map<std::string, double> loads(PortId port) const {
    std::map<std::string, double> by_job;
    for (const auto& entry : shares_.entries) {
      if (entry.port != port || entry.bytes < kLink / 70) continue;
      by_job[entry.job < shares_.jobs.size() ? shares_.jobs[entry.job].key.id : ""] =
          entry.bytes / kLink;
    }
    return by_job;
  }

  static auto about(const std::string& id, double value) {
    return testing::Pair(id, testing::DoubleNear(value, 0.02));
  }

  std::optional<Diagnostician> diagnostician_{std::in_place, "f", false};
  FabricView view_;
  PortShares shares_;
  std::map<std::pair<Time, PortId>, Episode> episodes_;
  std::set<PortId> silent_;
  bool counts_wait_ = true;

 private:
  Workload workload() const {
    Workload now;
    for (const auto& [id, listed] : jobs_) now.jobs.push_back(std::make_shared<const Job>(listed));
    for (const auto& [sender, peers] : reported_) {
      NodeReport made =
          samples::report(sender.first, name(sender.second), sender.second, now_ - 1, now_);
      made.ranks[0].peers = peers;
      now.reports.push_back(std::make_shared<const NodeReport>(made));
    }
    return now;
  }

  void sweep() {
    const Topology& topology = view_.topology();
    auto ports = view_.ports ? *view_.ports : std::vector<PortState>(topology.port_count());
    for (const auto& [port, rate] : sent_) bytes_[port] += rate * kLink;
    for (const auto& [port, fraction] : stalls_) ticks_[port] += fraction * kLink / 8;
    for (PortIndex index = 0; index < ports.size(); ++index) {
      const PortId id = topology.id(index);
      if (silent_.contains(id)) continue;
      PortSample& sample = ports[index].last.emplace(PortSample{id, samples::at(now_)});
      sample.set(Counter::kXmitData, std::uint64_t(bytes_[id] / 4));
      sample.set(Counter::kRcvData, std::uint64_t(bytes_[topology.port(index).peer] / 4));
      if (counts_wait_) sample.set(Counter::kXmitWait, std::uint64_t(ticks_[id]));
    }
    view_.ports = std::make_shared<const std::vector<PortState>>(ports);
    view_.last_sweep = {samples::at(now_)};
    const auto pass = diagnostician_->examine(view_, workload());
    if (!pass) return;
    shares_ = pass->shares;
    for (const auto& [key, toll] : pass->tolls) tolls_[key] += toll;
    for (const Episode& episode : pass->news.episodes)
      episodes_[{episode.during.from, episode.peak.root}] = episode;
  }

  int now_ = 0;
  int shift_ = 0;
  std::map<std::string, Job> jobs_;
  std::map<std::pair<std::string, int>, std::vector<PeerTraffic>> reported_;
  std::map<PortId, double> sent_;
  std::map<PortId, double> stalls_;
  std::map<PortId, double> bytes_;
  std::map<PortId, double> ticks_;
  std::map<JobKey, Toll> tolls_;
};

}  // namespace weft::analysis
