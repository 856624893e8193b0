#include "model/event.h"

#include <algorithm>
#include <array>

#include "model/naming.h"

namespace weft {
namespace {

constexpr std::array<std::string_view, 17> kKinds{"link_down",
                                                  "link_up",
                                                  "link_flapping",
                                                  "link_degraded",
                                                  "port_errors",
                                                  "counter_reset",
                                                  "counter_saturated",
                                                  "switch_down",
                                                  "switch_up",
                                                  "host_rebooted",
                                                  "device_unresponsive",
                                                  "subnet_manager_changed",
                                                  "subnet_manager_missing",
                                                  "route_loop",
                                                  "route_dead_end",
                                                  "uplinks_uneven",
                                                  "adaptive_routing"};
constexpr std::array<std::string_view, 3> kSeverities{"info", "warning", "critical"};

template <typename Enum>
std::optional<Enum> find_name(const auto& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view to_string(EventKind kind) { return kKinds.at(std::size_t(kind)); }
std::string_view to_string(Severity severity) { return kSeverities.at(std::size_t(severity)); }

std::optional<EventKind> parse_event_kind(std::string_view name) {
  return find_name<EventKind>(kKinds, name);
}

std::optional<Severity> parse_severity(std::string_view name) {
  return find_name<Severity>(kSeverities, name);
}

bool Event::affects(std::string_view host) const {
  return std::ranges::count(hosts, host_key(host), host_key) > 0;
}

}  // namespace weft
