#pragma once

#include <optional>
#include <string>

#include "tools/sim/fabric.h"

namespace weft::sim {

/// Which fabric to simulate: one from a file, or else the kind whose number of hosts is given.
struct FabricPlan {
  std::optional<std::string> topology_file;
  std::optional<unsigned> fat_tree;
  std::optional<unsigned> dragonfly;
  std::optional<unsigned> dragonfly_plus;
  unsigned radix = 0;
  unsigned oversubscription = 1;
  std::optional<std::string> origin;  ///< The node that the clients run on.
  bool adaptive_routing = false;
};

/// Throws Failure.
Fabric build_fabric(const FabricPlan& plan);

/// The contents of the file that was given after `flag`. Throws Failure.
std::string read_input(const std::string& path, const std::string& flag);

}  // namespace weft::sim
