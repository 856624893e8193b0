#include "collectors/fabric/discovery.h"

#include <utility>

#include "runtime/log.h"

namespace weft::fabric {
namespace {

using enum SubnetAttribute;

/// A switch that leaves this many requests unanswered is not asked about its other ports.
constexpr unsigned kMostFailures = 2;

std::optional<NodeInfo> node_info_in(const Reply& reply) {
  return reply ? read_node_info(reply.payload) : std::nullopt;
}

}  // namespace

Failure local_port_failure() {
  return {"the local port has no link or does not answer SMPs",
          "check its cable, and give --m-key-file or --guid2mkey if the subnet has an M_Key"};
}

template <typename Handler>
void Discovery::ask(Guid device, const Request& request, Effort effort, Handler handler) {
  ++outstanding_;
  const auto then_go_on = [this, handler](const Reply& reply) {
    handler(reply);
    if (--outstanding_ == 0) next_phase();
  };
  engine_.submit(device, request, then_go_on, effort);
}

template <typename Handler>
void Discovery::ask(Visit& visit, SubnetAttribute attribute, PortNumber port, Handler handler) {
  ask(visit.entry.node.guid, subnet_get(visit.route, attribute, port), effort_,
      [this, &visit, handler](const Reply& reply) {
        if (reply.outcome == Outcome::kUnanswered) {
          ++visit.failures;
          if (doubts_) earlier_.add_route(visit.route, leads_);
        }
        handler(reply);
      });
}

Discovery::Discovery(Engine& engine, Survey earlier, std::optional<PortSet> doubts, Effort effort)
    : engine_(engine), earlier_(std::move(earlier)), doubts_(std::move(doubts)), effort_(effort) {
  if (doubts_) {
    survey_.silent = earlier_.silent;
    survey_.dead_ends = earlier_.dead_ends;
    survey_.looped = earlier_.looped;
  }
  ask(earlier_.topology ? earlier_.local.guid : Engine::kUnknownDevice,
      subnet_get(DirectedRoute{}, kNodeInfo), effort_, [this](const Reply& reply) {
        if (const auto info = node_info_in(reply)) meet(*info, {});
      });
}

void Discovery::next_phase() {
  while (outstanding_ == 0) {
    if (!exits_.empty()) {
      for (const Exit& exit : std::exchange(exits_, {})) probe(exit);
      continue;
    }
    if (round_begin_ == visits_.size()) return;
    for (std::size_t i = round_begin_; i < round_end_; ++i) {
      complete(visits_[i]);
      if (is_trusted(visits_[i])) follow_trusted_links(visits_[i]);
    }
    round_begin_ = std::exchange(round_end_, visits_.size());
    for (std::size_t i = round_begin_; i < round_end_; ++i) open(visits_[i]);
  }
}

bool Discovery::is_trusted(const Visit& visit) const {
  return doubts_ && visit.entry.is_switch() &&
         earlier_.topology->find(visit.entry.node.guid) != nullptr;
}

/// This only finds the ways to switches. Chart::remember() fills in the links.
void Discovery::follow_trusted_links(const Visit& visit) {
  const Guid guid = visit.entry.node.guid;
  for (const Port& port : earlier_.topology->find(guid)->ports) {
    const Node& far = *earlier_.topology->find(port.peer.guid);
    if (far.kind != NodeKind::kSwitch || doubts_->contains({guid, port.number}) ||
        shunned_.contains(far.guid) || survey_.silent.contains(far.guid)) {
      continue;
    }
    const auto route = visit.route.extended(port.number);
    if (!route) return;
    const auto [entry, is_new] = chart_.add(far);
    if (!is_new) continue;
    entry.ends[0].guid = far.ports.front().guid;
    visits_.push_back({.entry = entry, .route = route->to(entry.ends[0].guid)});
  }
}

void Discovery::probe(Exit exit) {
  const PortId near{exit.from.entry.node.guid, exit.port};
  if (!exit.from.route.extended(exit.port)) {
    survey_.dead_ends.insert(near);
    return;
  }
  const Keyring& keys = engine_.keys();
  const Port* known = earlier_.find(near);
  const auto listed = keys.neighbour_of({exit.from.route.destination(), exit.port});
  std::vector<Guid> holders;
  if (listed) holders.push_back(*listed);
  if (known != nullptr) {
    const Guid holder = earlier_.find(known->peer)->guid;
    if (!listed || keys.key_of(*listed) != keys.key_of(holder)) holders.push_back(holder);
  }
  ++exit.from.open_exits;
  try_key(exit, known != nullptr ? known->peer.guid : listed.value_or(Engine::kUnknownDevice),
          holders.empty() ? keys.guesses() : holders);
}

/// A device says who it is only to those who know its key, so `holders` are tried in turn.
void Discovery::try_key(Exit exit, Guid likely, std::vector<Guid> holders) {
  const DirectedRoute route = exit.from.route.extended(exit.port)->to(holders.front());
  holders.erase(holders.begin());
  ask(likely, subnet_get(route, kNodeInfo), holders.empty() ? effort_ : Effort::kFirstTry,
      [this, exit, likely, holders, route](const Reply& reply) {
        if (!reply && !holders.empty()) return try_key(exit, likely, holders);
        note_neighbour(exit, route, reply);
        if (--exit.from.open_exits == 0 && !exit.from.exposed) complete(exit.from);
      });
}

void Discovery::note_neighbour(Exit exit, const DirectedRoute& route, const Reply& reply) {
  const PortId near{exit.from.entry.node.guid, exit.port};
  const auto info = node_info_in(reply);
  if (!info) {
    log::debug("no answer from behind {}", to_string(near));
    survey_.dead_ends.insert(near);
    if (const Port* known = earlier_.find(near)) survey_.silent.insert(known->peer.guid);
    exit.from.exposed = true;
    return;
  }
  const PortId far{info->node.guid, info->arrival_port};
  if (far == near) {
    survey_.looped.insert(near);
    return;
  }
  meet(*info, route);
  if (!chart_.link(near, far)) {
    log::debug("{} leads to {}, which is cabled elsewhere", to_string(near), to_string(far));
    survey_.dead_ends.insert(near);
  }
  // A switch of the same round probes this link from its end.
  const Chart::Entry& neighbour = chart_.at(far.guid);
  if (neighbour.is_switch() && neighbour.ends[0].info) exit.from.exposed = true;
}

void Discovery::meet(const NodeInfo& info, const DirectedRoute& route) {
  const auto [entry, is_new] = chart_.add(info.node);
  const PortNumber port = entry.is_switch() ? 0 : info.arrival_port;
  if (port >= entry.ends.size()) return;
  const bool new_port = !entry.is_switch() && !entry.ends[port].peer && !entry.ends[port].info;
  if (!is_new && !new_port) return;
  entry.ends[port].guid = info.port_guid;
  visits_.push_back({.entry = entry, .route = route.to(info.port_guid), .port = port});
  // No other probe can reach a node whose only port this is.
  if (!entry.is_switch() && entry.node.port_count == 1 && visits_.size() > 1) {
    open(visits_.back());
    complete(visits_.back());
  }
}

/// Reads the address, and then those ports of a switch that may lead further.
void Discovery::open(Visit& visit) {
  if (std::exchange(visit.opened, true)) return;
  const Node& node = visit.entry.node;
  if (visit.entry.is_switch()) {
    const bool trusted = is_trusted(visit);
    for (unsigned number = 0; number <= node.port_count; ++number) {
      visit.unread[number] = !trusted || doubts_->contains({node.guid, PortNumber(number)});
    }
    visit.completed = visit.unread.none();
    if (visit.completed) return;
  }
  ask(visit, kPortInfo, visit.port, [this, &visit](const Reply& reply) {
    if (!reply) return;
    visit.speed_fields = read_speed_fields(reply.payload);
    note_port(visit, visit.port, reply.payload);
    read_ports(visit);
  });
}

/// Reads what the walk did not need in order to go on.
void Discovery::complete(Visit& visit) {
  if (std::exchange(visit.completed, true) || visit.failures >= kMostFailures) return;
  ask(visit, kNodeDescription, 0, [&visit](const Reply& reply) {
    if (!reply) return;
    visit.entry.node.description = read_node_description(reply.payload);
    visit.entry.described = true;
  });
  read_ports(visit);
}

void Discovery::read_ports(Visit& visit) {
  if (!visit.entry.is_switch() || !visit.speed_fields) return;
  for (unsigned i = 0; i < engine_.limits().per_device; ++i) read_next_port(visit);
}

void Discovery::read_next_port(Visit& visit) {
  if (visit.failures >= kMostFailures) return;
  for (std::size_t number = 1; number < visit.entry.ends.size(); ++number) {
    if (!visit.unread[number] || (visit.entry.ends[number].peer && !visit.completed)) continue;
    visit.unread[number] = false;
    return ask(visit, kPortInfo, PortNumber(number), [this, &visit, number](const Reply& reply) {
      if (reply) note_port(visit, PortNumber(number), reply.payload);
      read_next_port(visit);
    });
  }
}

void Discovery::note_port(Visit& visit, PortNumber number, Payload port_info) {
  const PortId id{visit.entry.node.guid, number};
  Chart::End& end = visit.entry.ends[number];
  end.info = read_port_info(port_info, *visit.speed_fields);
  if (number == 0) return;
  survey_.dead_ends.erase(id);
  survey_.looped.erase(id);

  if (!end.info->link_up) {
    const Port* was = earlier_.find(id);
    if (was == nullptr || earlier_.topology->find(was->peer.guid)->kind != NodeKind::kSwitch)
      return;
    if (shunned_.insert(was->peer.guid).second) earlier_.add_trunks(was->peer.guid, leads_);
    return;
  }
  // Only switches pass packets on, but the local adapter can send by its own port.
  const bool leads_on = visit.entry.is_switch() || &visit == &visits_.front();
  if (leads_on && !end.peer) exits_.push_back({.from = visit, .port = number});

  if (end.info->rate.speed == LinkSpeed::kQdr && may_run_fdr10(visit.entry.node)) {
    ask(id.guid, subnet_get(visit.route, kMellanoxPortInfo, number), effort_,
        [&end](const Reply& reply) {
          if (reply) add_fdr10(reply.payload, *end.info);
        });
  }
}

std::optional<Survey> Discovery::take() {
  if (visits_.empty()) return std::nullopt;
  const Visit& local = visits_.front();
  const auto& local_port = local.entry.ends[local.port].info;
  if (!local.entry.is_switch() && (!local_port || !local_port->link_up)) return std::nullopt;

  if (earlier_.topology) chart_.remember(*earlier_.topology);
  survey_.topology = std::make_shared<Topology>(chart_.nodes());
  survey_.local = {local.entry.node.guid, local.port};
  for (const Visit& visit : visits_) {
    survey_.silent.erase(visit.entry.node.guid);
    if (visit.entry.is_switch()) survey_.switches.emplace(visit.entry.node.guid, visit.route);
  }
  return std::move(survey_);
}

}  // namespace weft::fabric
