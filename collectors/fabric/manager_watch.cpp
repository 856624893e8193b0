#include "collectors/fabric/manager_watch.h"

#include <algorithm>

#include "collectors/fabric/attributes.h"

namespace weft::fabric {
namespace {

using namespace std::chrono_literals;

constexpr auto kQuestionPause = 1s;
/// A manager that is busy routing may miss a few.
constexpr unsigned kMostSilences = 3;

}  // namespace

void ManagerWatch::look() {
  if (std::exchange(looking_, true)) return;
  const PortId local = survey_.local;
  const Request request = subnet_get(DirectedRoute{}, SubnetAttribute::kPortInfo, local.port);
  engine_.submit(local.guid, request, [this](const Reply& reply) {
    if (!reply) return conclude();
    const Lid lid = read_port_info(reply.payload, {}).manager_lid;
    const bool moved = std::exchange(lid_, lid) != lid;
    changed_ |= moved && settled_;
    if (!is_unicast(lid)) manager_.reset();
    if (!is_unicast(lid) || (!moved && engine_.now() < next_question_)) return conclude();
    ask_manager();
  });
}

void ManagerWatch::ask_manager() {
  Guid device = Engine::kUnknownDevice;
  Guid port_guid;
  for (const Node& node : survey_.topology->nodes()) {
    const auto port = std::ranges::find(node.ports, lid_, &Port::lid);
    if (port == node.ports.end()) continue;
    device = node.guid;
    port_guid = port->guid;
    break;
  }
  const Request request = subnet_get(lid_, port_guid, SubnetAttribute::kSmInfo);
  engine_.submit(device, request, [this](const Reply& reply) {
    if (const auto guid = reply ? read_master(reply.payload) : std::nullopt) {
      const SubnetManager found{.port_guid = *guid, .lid = lid_};
      changed_ |= manager_ != found && settled_;
      manager_ = found;
      silences_ = 0;
    } else if (++silences_ >= kMostSilences) {
      manager_.reset();
    }
    next_question_ = engine_.now() + kQuestionPause;
    conclude();
  });
}

void ManagerWatch::conclude() {
  looking_ = false;
  settled_ = true;
}

}  // namespace weft::fabric
