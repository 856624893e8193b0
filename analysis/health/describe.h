#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/event.h"
#include "model/fabric_view.h"

// How events name what they are about.

namespace weft::analysis {

/// The end by which a link is known: the switch's, or the lower one between two of a kind.
PortIndex link_end(const Topology& topology, PortIndex either_end);

/// Like `leaf1 port 7`.
std::string port_name(const FabricLayout& layout, PortIndex port);
/// Like `leaf1 port 7 - spine2 port 1`.
std::string link_name(const FabricLayout& layout, PortIndex port);
/// Like `1 host` or `3 hosts`.
std::string counted(std::size_t count, std::string_view noun);

/// The hosts that these ports are in or are cabled to, sorted.
std::vector<std::string> hosts_at(const FabricLayout& layout, std::span<const PortIndex> ports);

/// These fill in the subject, the ports and the hosts of an event.
Event about_link(const FabricLayout& layout, PortIndex port, Event event);
Event about_node(const FabricLayout& layout, NodeIndex node, Event event);

}  // namespace weft::analysis
