#include "collectors/fabric/roster.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "collectors/fabric/attributes.h"
#include "runtime/clock.h"
#include "runtime/log.h"

namespace weft::fabric {
namespace {

using enum Agent::State;
using enum CounterAttribute;

/// The part of the in-flight table that absent agents may fill.
constexpr unsigned kRecallShare = 8;

std::vector<WatchedPort> watch(std::span<const Port> ports,
                               const std::vector<WatchedPort>& before) {
  std::vector<WatchedPort> watched;
  watched.reserve(ports.size());
  for (const Port& port : ports) {
    const auto old = std::ranges::find(before, port.number, &WatchedPort::number);
    watched.push_back({port.number, port.rate, old == before.end() ? std::nullopt : old->last});
  }
  return watched;
}

}  // namespace

void check_lid(Engine& engine, const Agent& agent, std::function<void(std::optional<bool>)> holds) {
  engine.submit(agent.node, subnet_get(agent.lid, agent.port_guid, SubnetAttribute::kNodeInfo),
                [&engine, node = agent.node, port = agent.port_guid,
                 holds = std::move(holds)](const Reply& reply) {
                  const auto info = reply ? read_node_info(reply.payload) : std::nullopt;
                  // Another device would not take this port's key.
                  if (!info && engine.keys().has_own_key(port)) return holds(false);
                  if (!info) return holds(std::nullopt);
                  holds(info->node.guid == node && info->port_guid == port);
                });
}

void Roster::adopt(const Topology& topology) {
  std::map<std::tuple<Guid, Guid, Lid>, std::shared_ptr<Agent>> before;
  for (auto& agent : agents_) before[{agent->node, agent->port_guid, agent->lid}] = agent;
  agents_.clear();

  const auto enrol = [&](const Node& node, std::span<const Port> ports) {
    const Port& first = ports.front();
    auto kept = before.extract({node.guid, first.guid, first.lid});
    const auto agent = kept ? kept.mapped() : std::make_shared<Agent>();
    agent->node = node.guid;
    agent->port_guid = first.guid;
    agent->lid = first.lid;
    agent->ports = watch(ports, agent->ports);
    agents_.push_back(agent);
    if (kept || !is_unicast(agent->lid)) return;
    agent->state = kJoining;
    ++newcomers_;
    read_claims({.agent = agent, .first = true});
  };
  for (const Node& node : topology.nodes()) {
    if (node.kind == NodeKind::kSwitch && !node.ports.empty()) enrol(node, node.ports);
    if (node.kind != NodeKind::kAdapter) continue;
    for (const Port& port : node.ports) enrol(node, {&port, 1});
  }
}

void Roster::recall() {
  for (const auto& agent : agents_) {
    if (agent->state != kAbsent || !is_unicast(agent->lid)) continue;
    agent->state = kJoining;
    to_recall_.push_back(agent);
  }
  recall_next();
}

void Roster::recall_next() {
  const unsigned most = std::max(1U, engine_.limits().counter_requests / kRecallShare);
  while (recalling_ < most && !to_recall_.empty()) {
    ++recalling_;
    read_claims({.agent = to_recall_.front()});
    to_recall_.pop_front();
  }
}

void Roster::ask(const Trial& trial, CounterAttribute attribute, Engine::Handler handler) {
  const Agent& agent = *trial.agent;
  const PortNumber port = attribute == kClassPortInfo ? 0 : agent.ports.front().number;
  engine_.submit(agent.node, counter_get(agent.lid, attribute, port), std::move(handler));
}

void Roster::read_claims(const Trial& trial) {
  ask(trial, kClassPortInfo, [this, trial](const Reply& reply) {
    if (reply.outcome == Outcome::kUnanswered) return conclude(trial, kAbsent);
    trial.agent->sets = reply ? read_counter_sets(reply.payload) : mandatory_counters();
    try_extended({.agent = trial.agent, .first = trial.first, .sample = {.at = now()}});
  });
}

/// A device may claim an attribute that it then refuses.
void Roster::try_extended(const Trial& trial) {
  if (trial.agent->sets.extended == 0) return try_basic(trial);
  ask(trial, kPortCountersExtended, [this, next = trial](const Reply& reply) mutable {
    if (reply.outcome == Outcome::kUnanswered) return conclude(next, kAbsent);
    if (reply) {
      read_extended_counters(reply.payload, next.agent->sets.extended, next.sample);
    } else {
      next.agent->sets.extended = 0;
    }
    try_basic(next);
  });
}

void Roster::try_basic(const Trial& trial) {
  if (trial.agent->sets.only_basic() == 0) return learn_tick(trial);
  ask(trial, kPortCounters, [this, next = trial](const Reply& reply) mutable {
    CounterSets& sets = next.agent->sets;
    if (reply) {
      read_basic_counters(reply.payload, sets.only_basic(), next.sample);
    } else if (reply.outcome == Outcome::kRefused && sets.extended != 0) {
      sets.basic = 0;
    } else {
      return conclude(next, kAbsent);
    }
    learn_tick(next);
  });
}

void Roster::learn_tick(const Trial& trial) {
  ask(trial, kPortSamplesControl, [this, next = trial](const Reply& reply) mutable {
    if (reply) next.tick = read_tick(reply.payload);
    confirm_lid(next);
  });
}

/// This comes last, so that it vouches for all that the trial has read.
void Roster::confirm_lid(const Trial& trial) {
  check_lid(engine_, *trial.agent, [this, trial](std::optional<bool> holds) {
    // Where nobody tells, the discovery's word stands.
    if (!holds.value_or(true)) return conclude(trial, kAbsent);
    trial.agent->tells_lid = holds.has_value();
    trial.agent->ports.front().last = summarise(trial.sample);
    if (trial.tick) {
      const auto [entry, is_new] = ticks_.try_emplace(trial.agent->node, *trial.tick);
      if (std::exchange(entry->second, *trial.tick) != trial.tick || is_new) ++ticks_version_;
    }
    conclude(trial, kReady);
  });
}

void Roster::conclude(const Trial& trial, Agent::State state) {
  Agent& agent = *trial.agent;
  agent.state = state;
  if (trial.first && state == kAbsent) {
    log::debug("no counters from {} at LID {}", to_string(agent.node), agent.lid);
  }
  --(trial.first ? newcomers_ : recalling_);
  recall_next();
}

Topology Roster::with_ticks(const Topology& topology) const {
  std::vector<Node> nodes{topology.nodes().begin(), topology.nodes().end()};
  for (Node& node : nodes) {
    if (const auto found = ticks_.find(node.guid); found != ticks_.end()) node.tick = found->second;
  }
  return Topology{std::move(nodes)};
}

}  // namespace weft::fabric
