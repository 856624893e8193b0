#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/guid.h"
#include "model/link_rate.h"

namespace weft {

/// The values are sent and stored: add to the end only.
enum class NodeKind : std::uint8_t { kSwitch, kAdapter, kRouter, kAggregation };

std::string_view to_string(NodeKind kind);

/// SHARP aggregation nodes call themselves channel adapters, but are part of a switch.
NodeKind kind_of_channel_adapter(std::uint16_t device_id, std::string_view description);

/// A port whose link is up.
struct Port {
  PortNumber number = 0;
  Guid guid;             ///< The port's own GUID. A switch's ports share port 0's.
  Lid lid = 0;           ///< The base LID. A switch's ports share port 0's.
  std::uint8_t lmc = 0;  ///< The port answers to 2^lmc LIDs.
  LinkRate rate;
  PortId peer;
  /// The best that both ends support and have enabled; the same at both. Unknown in a saved file.
  LinkRate possible;

  bool operator==(const Port&) const = default;
};

struct Node {
  Guid guid;
  Guid system_guid;
  NodeKind kind = NodeKind::kAdapter;
  std::string description;  ///< As the device gave it: any bytes, and not unique.
  std::uint32_t vendor_id = 0;
  std::uint16_t device_id = 0;
  PortNumber port_count = 0;         ///< Physical ports, cabled or not.
  std::optional<std::uint8_t> tick;  ///< PortSamplesControl.Tick: the unit of PortXmitWait.
  std::vector<Port> ports;           ///< Those whose link is up.

  const Port* find_port(PortNumber number) const;
  bool operator==(const Node&) const = default;
};

/// Dense numbers for arrays. They hold within one Topology only.
using NodeIndex = std::uint32_t;
using PortIndex = std::uint32_t;

/// The nodes and links of one subnet at one moment. Immutable, so threads may share it.
/// Nodes are ordered by GUID and ports by PortId, whatever order they were found in.
class Topology {
 public:
  Topology() = default;
  /// Throws std::invalid_argument if a GUID or port repeats, or a link is known at one end only.
  explicit Topology(std::vector<Node> nodes);

  std::span<const Node> nodes() const { return nodes_; }
  std::optional<NodeIndex> index_of(Guid guid) const;
  const Node* find(Guid guid) const;

  /// Connected ports: twice the number of links.
  PortIndex port_count() const { return static_cast<PortIndex>(ends_.size()); }
  std::optional<PortIndex> index_of(PortId id) const;
  std::optional<PortIndex> index_of(NodeIndex node, PortNumber number) const;
  /// A node's ports have consecutive indices, from this one on.
  PortIndex first_port(NodeIndex node) const { return first_ports_[node]; }

  NodeIndex owner(PortIndex index) const { return ends_[index].node; }
  PortIndex peer(PortIndex index) const { return ends_[index].peer; }
  const Node& node_of(PortIndex index) const { return nodes_[owner(index)]; }
  const Port& port(PortIndex index) const;
  PortId id(PortIndex index) const { return {node_of(index).guid, port(index).number}; }

  bool operator==(const Topology& other) const { return nodes_ == other.nodes_; }

 private:
  struct LinkEnd {
    NodeIndex node;
    PortIndex peer;
  };

  void connect_ends();

  std::vector<Node> nodes_;
  std::vector<PortIndex> first_ports_;
  std::vector<LinkEnd> ends_;
  std::unordered_map<Guid, NodeIndex> by_guid_;
};

}  // namespace weft
