#include "collectors/fabric/discovery.h"

#include <utility>

#include "runtime/log.h"

namespace weft::fabric {
namespace {

using enum SubnetAttribute;

/// A switch that leaves this many ports unanswered is not asked about the rest.
constexpr unsigned kMostFailures = 2;

std::optional<NodeInfo> node_info_in(const Reply& reply) {
  return reply ? read_node_info(reply.payload) : std::nullopt;
}

}  // namespace

Failure local_port_failure() {
  return {"the local port has no link or does not answer SMPs",
          "check its cable, and that the subnet's M_Key protection allows Gets"};
}

template <typename Handler>
void Discovery::ask(Guid device, const Request& request, Handler handler) {
  ++outstanding_;
  engine_.submit(device, request, [this, handler](const Reply& reply) {
    handler(reply);
    if (--outstanding_ == 0) next_phase();
  });
}

Discovery::Discovery(Engine& engine, std::shared_ptr<const Topology> earlier)
    : engine_(engine), earlier_(std::move(earlier)) {
  ask(Engine::kUnknownDevice, subnet_get(DirectedRoute{}, kNodeInfo), [this](const Reply& reply) {
    if (const auto info = node_info_in(reply)) meet(*info, {});
  });
}

void Discovery::next_phase() {
  if (described_ < visits_.size()) {
    while (described_ < visits_.size()) describe(visits_[described_++]);
  } else {
    for (const Exit& exit : std::exchange(exits_, {})) probe(exit);
  }
}

void Discovery::probe(Exit exit) {
  const PortId near{exit.from.entry.node.guid, exit.port};
  const auto route = exit.from.route.extended(exit.port);
  if (!route) {
    ++dead_ends_;
    return;
  }
  const auto known = earlier_ ? earlier_->index_of(near) : std::nullopt;
  const Guid likely = known ? earlier_->port(*known).peer.guid : Engine::kUnknownDevice;
  ask(likely, subnet_get(*route, kNodeInfo), [this, near, route](const Reply& reply) {
    const auto info = node_info_in(reply);
    if (!info) {
      log::debug("no answer from behind {}", to_string(near));
      ++dead_ends_;
      return;
    }
    const PortId far{info->node.guid, info->arrival_port};
    if (far == near) return;  // A loopback plug.
    meet(*info, *route);
    if (!chart_.link(near, far)) {
      log::debug("{} leads to {}, which is cabled elsewhere", to_string(near), to_string(far));
      ++dead_ends_;
    }
  });
}

void Discovery::meet(const NodeInfo& info, const DirectedRoute& route) {
  const auto [entry, is_new] = chart_.add(info.node);
  const PortNumber port = entry.is_switch() ? 0 : info.arrival_port;
  if (port >= entry.ends.size()) return;
  const bool new_port = !entry.is_switch() && !entry.ends[port].peer && !entry.ends[port].info;
  if (!is_new && !new_port) return;
  entry.ends[port].guid = info.port_guid;
  visits_.push_back({.entry = entry, .route = route, .port = port});
}

void Discovery::describe(Visit& visit) {
  const Guid guid = visit.entry.node.guid;
  ask(guid, subnet_get(visit.route, kNodeDescription), [&visit](const Reply& reply) {
    if (!reply) return;
    visit.entry.node.description = read_node_description(reply.payload);
    visit.entry.described = true;
  });
  ask(guid, subnet_get(visit.route, kPortInfo, visit.port), [this, &visit](const Reply& reply) {
    if (!reply) return;
    visit.speed_fields = read_speed_fields(reply.payload);
    note_port(visit, visit.port, reply.payload);
    if (!visit.entry.is_switch()) return;
    for (unsigned i = 0; i < engine_.limits().per_device; ++i) read_next_port(visit);
  });
}

void Discovery::read_next_port(Visit& visit) {
  if (visit.next_port > visit.entry.node.port_count || visit.failures >= kMostFailures) return;
  const auto number = static_cast<PortNumber>(visit.next_port++);
  ask(visit.entry.node.guid, subnet_get(visit.route, kPortInfo, number),
      [this, &visit, number](const Reply& reply) {
        if (reply) note_port(visit, number, reply.payload);
        if (reply.outcome == Outcome::kUnanswered) ++visit.failures;
        read_next_port(visit);
      });
}

void Discovery::note_port(Visit& visit, PortNumber number, Payload port_info) {
  Chart::End& end = visit.entry.ends[number];
  end.info = read_port_info(port_info, visit.speed_fields);
  if (number == 0 || !end.info->link_up) return;

  // Only switches pass packets on, but the local adapter can send by its own port.
  const bool leads_on = visit.entry.is_switch() || &visit == &visits_.front();
  if (leads_on && !end.peer) exits_.push_back({.from = visit, .port = number});

  if (end.info->rate.speed == LinkSpeed::kQdr && may_run_fdr10(visit.entry.node)) {
    ask(visit.entry.node.guid, subnet_get(visit.route, kMellanoxPortInfo, number),
        [&end](const Reply& reply) {
          if (reply && read_is_fdr10(reply.payload)) end.info->rate.speed = LinkSpeed::kFdr10;
        });
  }
}

std::optional<Survey> Discovery::take() {
  if (visits_.empty()) return std::nullopt;
  const Visit& local = visits_.front();
  const auto& local_port = local.entry.ends[local.port].info;
  if (!local_port || (!local.entry.is_switch() && !local_port->link_up)) return std::nullopt;

  if (earlier_) chart_.remember(*earlier_);
  Survey survey{.topology = std::make_shared<Topology>(chart_.nodes()), .dead_ends = dead_ends_};
  for (const Visit& visit : visits_) {
    if (visit.entry.is_switch()) survey.switches.push_back({visit.entry.node.guid, visit.route});
  }
  return survey;
}

}  // namespace weft::fabric
