#include "collectors/fabric/patrol.h"

#include <algorithm>
#include <utility>

namespace weft::fabric {
namespace {

// For each round.
constexpr std::size_t kLostPorts = 256;
constexpr unsigned kPortsInTurn = 32;
constexpr unsigned kAddresses = 32;

}  // namespace

void Patrol::tend() {
  if (topology_ != mapper_.survey().topology) note_losses();
  const unsigned most = std::max(1U, engine_.limits().smps / 2);
  while (mapper_.sure() && outstanding_ < most && !queue_.empty()) {
    const PortId port = queue_.front();
    queue_.pop_front();
    if (queued_.erase(port) > 0) check_link(port);
  }
}

void Patrol::note_losses() {
  const Survey& survey = mapper_.survey();
  const auto before = std::exchange(topology_, survey.topology);
  if (!before) return;
  for (const PortId port : changed_ports(*before, *topology_)) {
    if (before->index_of(port)) lost_.push_front(port);
  }
  std::erase_if(lost_, [&](PortId port) {
    const Node* node = topology_->find(port.guid);
    return node == nullptr || node->kind != NodeKind::kSwitch || survey.find(port) != nullptr;
  });
}

void Patrol::begin_round(const Roster& roster) {
  asked_.clear();
  for (std::size_t i = std::min(kLostPorts, lost_.size()); i > 0; --i) {
    line_up(lost_.front(), true);
    lost_.push_back(lost_.front());
    lost_.pop_front();
  }

  std::unordered_set<Guid> absent;
  for (const auto& agent : roster.agents()) {
    if (agent->state == Agent::State::kReady) continue;
    absent.insert(agent->node);
    if (!is_unicast(agent->lid)) check_address(*agent);
  }
  for (const Guid guid : absent) {
    const Node* node = mapper_.survey().topology->find(guid);
    if (node == nullptr) continue;
    for (const Port& port : node->ports) {
      const NodeKind kind = mapper_.survey().topology->find(port.peer.guid)->kind;
      const bool unread = kind == NodeKind::kRouter || kind == NodeKind::kAggregation;
      if (unread || absent.contains(port.peer.guid)) line_up({guid, port.number});
    }
  }
  line_up_in_turn();
}

void Patrol::line_up_in_turn() {
  const Survey& survey = mapper_.survey();
  if (survey.switches.empty()) return;
  auto place = survey.switches.lower_bound(turn_.guid);
  for (unsigned i = 0; i < kPortsInTurn; ++i) {
    if (place == survey.switches.end()) place = survey.switches.begin();
    if (place->first != turn_.guid) turn_ = {place->first, 0};
    if (turn_.port < survey.topology->find(turn_.guid)->port_count) {
      ++turn_.port;
      line_up(turn_);
    } else {
      turn_.port = 0;
      ++place;
    }
  }
}

void Patrol::notice(PortId port, LinkSign sign) {
  if (mapper_.survey().find(port) == nullptr) return;
  // Even if it is up again, it may have another rate or another peer.
  if (sign == LinkSign::kDowned) return mapper_.doubt(port);
  line_up(port, sign == LinkSign::kSilent);
}

void Patrol::line_up(PortId port, bool first) {
  const auto end = end_to_ask(port);
  if (!end) return;
  if (first) {
    queued_.insert(*end);
    queue_.push_front(*end);
  } else if (asked_.insert(*end).second && queued_.insert(*end).second) {
    queue_.push_back(*end);
  }
}

/// The nearer switch of a link, since the way to the other may lead over it.
std::optional<PortId> Patrol::end_to_ask(PortId port) const {
  const Survey& survey = mapper_.survey();
  const Port* link = survey.find(port);
  std::optional<std::pair<std::size_t, PortId>> nearest;
  for (const PortId end : {port, link == nullptr ? port : link->peer}) {
    const auto found = survey.switches.find(end.guid);
    if (found == survey.switches.end()) continue;
    const std::pair candidate{found->second.exits().size(), end};
    nearest = std::min(nearest.value_or(candidate), candidate);
  }
  return nearest ? std::optional{nearest->second} : std::nullopt;
}

void Patrol::check_link(PortId port) {
  const auto found = mapper_.survey().switches.find(port.guid);
  if (found == mapper_.survey().switches.end()) return;
  ++outstanding_;
  const auto compare = [this, port, route = found->second](const Reply& reply) {
    --outstanding_;
    if (reply.outcome == Outcome::kUnanswered) {
      mapper_.doubt(route);
      mapper_.doubt(port);
    }
    if (!reply) return;
    const Survey& survey = mapper_.survey();
    const bool was_up = survey.find(port) != nullptr || survey.dead_ends.contains(port) ||
                        survey.looped.contains(port);
    if (read_port_info(reply.payload, {}).link_up != was_up) mapper_.doubt(port);
  };
  engine_.submit(port.guid, subnet_get(found->second, SubnetAttribute::kPortInfo, port.port),
                 compare, Effort::kFirstTry);
}

/// A link comes up before the subnet manager gives the port behind it a LID.
void Patrol::check_address(const Agent& agent) {
  const Survey& survey = mapper_.survey();
  const PortId port{agent.node, agent.ports.front().number};
  const auto end = end_to_ask(port);
  if (!end || addresses_outstanding_ == kAddresses || survey.silent.contains(port.guid)) return;
  const auto route = survey.switches.contains(port.guid)
                         ? survey.switches.at(port.guid)
                         : survey.switches.at(end->guid).extended(end->port);
  if (!route) return;
  ++addresses_outstanding_;
  const auto compare = [this, port](const Reply& reply) {
    --addresses_outstanding_;
    if (reply && is_unicast(read_port_info(reply.payload, {}).lid)) mapper_.doubt(port);
  };
  engine_.submit(port.guid, subnet_get(route->to(agent.port_guid), SubnetAttribute::kPortInfo),
                 compare, Effort::kBackground);
}

}  // namespace weft::fabric
