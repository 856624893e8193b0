#pragma once

#include <span>
#include <string>

#include "model/broadcast.h"

// The file that Open MPI's coll_tuned_dynamic_rules_filename names.

namespace weft::formats {

struct BroadcastRule {
  std::uint64_t smallest = 0;
  std::uint64_t largest = 0;
  BroadcastMethod method;
};

/// Whether a rule can ask for it. Open MPI's tuned component knows nothing of hosts.
bool open_mpi_has(const BroadcastMethod& method);

/// The rules go by size and do not overlap. Other sizes, and communicators of other than `ranks`,
/// are left to the library.
std::string write_open_mpi_rules(std::uint32_t ranks, std::span<const BroadcastRule> rules);

}  // namespace weft::formats
