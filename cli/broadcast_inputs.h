#pragma once

#include <string>
#include <vector>

#include "analysis/broadcast_advice.h"
#include "cli/api.h"

// What `weft advise` works from.

namespace weft::cli {

struct JobAddress {
  std::string path;  ///< `/jobs/ID`.
  std::string cluster;
  std::string attempt;
};

struct JobBroadcasts {
  RankLayout layout;
  std::vector<analysis::BroadcastLoad> loads;  ///< By size.
};

/// Those of the launch that broadcast the most bytes through MPI, taken to be among all its ranks.
std::optional<JobBroadcasts> mpi_broadcasts(Api& api, const JobAddress& job);

/// Those of the size of NCCL communicator that broadcast the most bytes.
std::optional<JobBroadcasts> nccl_broadcasts(Api& api, const JobAddress& job);

/// What weft-bcast or nccl-tests' broadcast_perf printed. Throws an error that names the file.
BroadcastSweep read_sweep(const std::string& path);

}  // namespace weft::cli
