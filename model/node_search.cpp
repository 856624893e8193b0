#include "model/node_search.h"

#include <algorithm>
#include <charconv>

#include "model/text.h"

namespace weft {
namespace {

using By = NodeMatch::By;
using Fit = NodeMatch::Fit;

std::string_view without(std::string_view prefix, std::string_view text) {
  return text.substr(text.starts_with(prefix) ? prefix.size() : 0);
}

std::optional<Fit> fit_of(std::string_view name, const std::string& wanted) {
  const auto at = lower_case(name).find(wanted);
  if (at == std::string::npos) return std::nullopt;
  return at > 0 ? Fit::kPart : name.size() == wanted.size() ? Fit::kWhole : Fit::kStart;
}

std::optional<Lid> typed_lid(std::string_view text) {
  text = without(" ", without("lid", text));
  const std::string_view digits = without("0x", text);
  Lid lid = 0;
  const auto read = std::from_chars(digits.begin(), digits.end(), lid, digits == text ? 10 : 16);
  if (read.ec != std::errc{} || read.ptr != digits.end() || !is_unicast(lid)) return std::nullopt;
  return lid;
}

bool answers_to(const Node& node, Lid lid) {
  return std::ranges::any_of(node.ports, [&](const Port& port) {
    return is_unicast(port.lid) && lid >= port.lid && lid < port.lid + (1 << port.lmc);
  });
}

/// Tools also write GUIDs in groups, as `0002:c903:00b0:0010`.
std::string typed_digits(std::string_view text) {
  std::string digits{without("0x", text)};
  std::erase(digits, ':');
  return digits.size() >= 4 && parse_guid(digits) ? digits : "";
}

std::optional<Fit> fit_of(const Node& node, const std::string& digits) {
  const auto fit = [&](Guid guid) -> std::optional<Fit> {
    if (to_string(guid).find(digits, 2) == std::string::npos) return std::nullopt;
    return guid == parse_guid(digits) ? Fit::kWhole : Fit::kPart;
  };
  if (const auto own = fit(node.guid); own || node.kind == NodeKind::kSwitch) return own;
  for (const Port& port : node.ports) {
    if (const auto ports = fit(port.guid)) return ports;
  }
  return std::nullopt;
}

}  // namespace

std::vector<NodeMatch> find_nodes(const FabricLayout& layout, std::string_view text) {
  const Topology& topology = *layout.topology;
  const std::string wanted = lower_case(text);
  std::vector<NodeMatch> matches;
  std::vector<bool> under_host(topology.nodes().size());
  const std::string wanted_host = host_key(wanted);
  for (const auto& [key, host] : layout.hosts.all()) {
    const auto fit = key == wanted_host ? Fit::kWhole : fit_of(host.name, wanted);
    if (!fit || host.rails.empty()) continue;
    matches.push_back({*fit, By::kName, topology.owner(host.rails[0]), true});
    for (const PortIndex rail : host.rails) under_host[topology.owner(rail)] = true;
  }
  const auto lid = typed_lid(wanted);
  const std::string digits = typed_digits(wanted);
  for (NodeIndex index = 0; index < topology.nodes().size(); ++index) {
    const Node& node = topology.nodes()[index];
    if (lid && answers_to(node, *lid)) {
      matches.push_back({Fit::kWhole, By::kLid, index});
    } else if (const auto named = fit_of(layout.names[index], wanted);
               named && !under_host[index]) {
      matches.push_back({*named, By::kName, index});
    } else if (const auto numbered = digits.empty() ? std::nullopt : fit_of(node, digits)) {
      matches.push_back({*numbered, By::kGuid, index});
    }
  }
  return matches;
}

}  // namespace weft
