#pragma once

#include <cstdint>
#include <vector>

#include "model/broadcast.h"

namespace weft::bcast {

struct SweepSettings {
  std::vector<BroadcastMethod> methods;
  std::uint64_t smallest = 8;
  std::uint64_t largest = 16 << 20;
  int repeats = 11;
  int root = 0;
  bool gpu = false;
  bool staged = false;
  bool edges = false;
};

/// Starts MPI, measures every method at every size, and prints the table on rank 0. A failure on
/// any rank is printed there and aborts them all.
void run_sweep(const SweepSettings& settings);

}  // namespace weft::bcast
