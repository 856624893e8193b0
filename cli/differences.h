#pragma once

#include <string>
#include <vector>

#include "cli/inventory.h"

namespace weft::cli {

struct Difference {
  /// `node_` and `added`, `removed` or `replaced`; `link_` and `added`, `removed` or `moved`; or
  /// `rate_changed`.
  std::string kind;
  Guid guid;                       ///< The node, or the link's end that stayed.
  std::optional<PortNumber> port;  ///< Empty for a node.
  std::string name;                ///< Of that node or port.
  std::string before;              ///< A node, a far end or a rate; empty for what was added.
  std::string after;               ///< Likewise; empty for what was removed.
};

/// Nodes first. A node that took another's cables or its name replaces it, and inherits its links.
std::vector<Difference> find_differences(const Inventory& before, const Inventory& after);

/// `ibnetdiscover -p` knows an adapter only by its port's GUID, which is either the node's or that
/// plus the port's number. Gives those in `listed` the GUIDs under which `current` has them.
void recover_node_guids(Inventory& listed, const Inventory& current);

}  // namespace weft::cli
