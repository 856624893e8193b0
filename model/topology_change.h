#pragma once

#include <optional>
#include <string>

#include "model/guid.h"
#include "model/time.h"

namespace weft {

/// One difference between two discoveries in a row.
struct TopologyChange {
  Time at;
  /// `node_` and `added`, `removed` or `renamed`; `link_added`, `link_removed` or `rate_changed`.
  std::string kind;
  Guid guid;
  std::optional<PortNumber> port;  ///< This and the next are empty for a node.
  std::optional<PortId> peer;
  std::string description;  ///< Of the node `guid`, at the time.
  std::string before;       ///< This and the next are a description or a rate, if there is one.
  std::string after;
};

}  // namespace weft
