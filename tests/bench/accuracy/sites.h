#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/sim/fabric.h"

namespace weft::accuracy {

struct Host {
  std::string name;
  std::vector<PortIndex> rails;
};

/// A fabric that scenarios are drawn on.
struct Site {
  std::string name;
  std::string family;              ///< `fat tree`, `dragonfly` or `real`.
  std::vector<std::string> flags;  ///< What gives weft-sim the same fabric.
  sim::Fabric fabric;
  std::vector<Host> hosts;  ///< Leaf after leaf.
};

/// The generated fabrics, and the real ones if their folder is given. Throws Failure.
std::vector<Site> make_sites(const std::optional<std::string>& topologies);

/// Like `leaf03/17>spine02`.
std::string name_of(const Topology& topology, PortId port);

}  // namespace weft::accuracy
