#pragma once

#include <string>

#include "cli/inventory.h"

namespace weft::cli {

/// Slurm's topology.conf. Throws Failure if no host is cabled to a switch.
std::string to_slurm_topology(const Inventory& inventory);

/// A Graphviz graph, with a row for each tier.
std::string to_dot(const Inventory& inventory);

/// A row for each link. No cell is one that a spreadsheet would take for a formula.
std::string to_csv(const Inventory& inventory);

}  // namespace weft::cli
