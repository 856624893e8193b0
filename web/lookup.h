#pragma once

#include <fmt/core.h>

#include "web/arguments.h"
#include "web/sources.h"

// What the routes about a fabric begin with. Each throws HttpError 404.

namespace weft::web {

inline FabricView view_of(const Sources& sources, const Arguments& arguments,
                          Detail detail = Detail::kCounters) {
  return sources.fabrics.view(arguments.required("fabric"), arguments.time("at"), detail);
}

inline NodeIndex find_node(const FabricView& view, Guid guid) {
  if (const auto node = view.topology().index_of(guid)) return *node;
  throw HttpError(404, fmt::format("fabric '{}' has no node {}", view.name, to_string(guid)));
}

/// With no number, the node's lowest connected port.
inline PortIndex find_port(const FabricView& view, Guid guid, std::optional<PortNumber> number) {
  const NodeIndex node = find_node(view, guid);
  const auto& ports = view.topology().nodes()[node].ports;
  const PortNumber wanted = number.value_or(ports.empty() ? 1 : ports[0].number);
  if (const auto port = view.topology().index_of(node, wanted)) return *port;
  throw HttpError(404, fmt::format("port {} of {} ({}) has no link that is up", wanted,
                                   to_string(guid), view.layout->names[node]));
}

}  // namespace weft::web
