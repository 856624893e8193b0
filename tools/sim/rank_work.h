#pragma once

#include <vector>

#include "model/node_report.h"
#include "model/usage.h"
#include "tools/sim/scenario.h"

namespace weft::sim {

/// What the fabric carried for one rank during one period.
struct RankWork {
  struct Volume {
    std::uint64_t bytes = 0;
    std::uint64_t messages = 0;
  };

  std::vector<PeerTraffic> peers;
  Volume sent;
  Volume received;
  double wanted = 0;  ///< What it would have sent, had nothing held it up.
  LustreIo storage;
};

struct RankPeriod {
  const Workload& job;
  Rank rank;
  const RankWork& work;
  Elapsed length;
};

/// MPI calls that agree with the bytes. Time that the fabric took from a rank is time in MPI.
RankActivity make_up_activity(const RankPeriod& period);

/// A core that is nearly always busy, as MPI spins while it waits, and a few gigabytes.
Usage make_up_usage(const RankPeriod& period);

}  // namespace weft::sim
