#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "collectors/fabric/attributes.h"
#include "model/topology.h"

namespace weft::fabric {

/// A subnet as far as a discovery has seen it. References to its parts stay valid as it grows.
class Chart {
 public:
  struct End {
    Guid guid;
    std::optional<PortInfo> info;  ///< Empty if it has not been read.
    std::optional<PortId> peer;
    bool remembered = false;  ///< `info` is from an earlier topology, and has no offer.
    LinkRate was_possible;    ///< What the earlier topology said of this same link.
  };

  struct Entry {
    Node node;               ///< Its `ports` stay empty.
    bool described = false;  ///< `node.description` has been read.
    std::vector<End> ends;   ///< By port number.

    bool is_switch() const { return node.kind == NodeKind::kSwitch; }
  };

  /// The entry with this GUID, and whether it is new.
  std::pair<Entry&, bool> add(const Node& node);
  Entry& at(Guid guid) { return entries_.at(guid); }

  /// False, with nothing changed, if either end does not exist or is cabled elsewhere: two devices
  /// then share a GUID, or a cable moved just now.
  bool link(PortId a, PortId b);

  /// Fills in from an earlier topology what devices would not tell. A device that stops answering
  /// behind a link that is up has not gone, and nor has whatever lies behind it.
  void remember(const Topology& earlier);

  /// The nodes, with the ports whose far end is known.
  std::vector<Node> nodes() const;

 private:
  const End* find(PortId id) const;
  bool may_be_cabled(PortId id) const;
  void remember_links(const Topology& earlier);
  Port port_of(const Entry& entry, PortNumber number) const;

  std::unordered_map<Guid, Entry> entries_;
};

}  // namespace weft::fabric
