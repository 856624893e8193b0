#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/guid.h"
#include "model/job.h"

// What weft-node reads from its host's kernel.

namespace weft {

/// What some processes used during a period. A value that could not be read is empty.
struct Usage {
  std::optional<Milliseconds> cpu;      ///< User and system time.
  std::optional<std::uint64_t> memory;  ///< Resident bytes, at their highest.

  bool operator==(const Usage&) const = default;
};

struct RankUsage {
  std::uint32_t rank = 0;
  Usage usage;

  bool operator==(const RankUsage&) const = default;
};

/// A Lustre client counts for its whole host.
struct LustreIo {
  std::uint64_t read_bytes = 0;
  std::uint64_t written_bytes = 0;
  bool estimated = false;  ///< The host's bytes were divided among several jobs.

  bool operator==(const LustreIo&) const = default;
};

/// What one job's processes, MPI or not, used on one host. Successive reports do not overlap.
struct UsageReport {
  JobKey job;
  std::string host;
  std::optional<std::uint32_t> uid;  ///< Vouched for by the kernel.
  std::string user;
  std::string program;
  TimeRange period;
  Usage total;                   ///< Of all the job's processes, the ranks among them.
  std::vector<RankUsage> ranks;  ///< In order. Launches that run at once share their numbers.
  std::optional<LustreIo> lustre;
  bool last = false;  ///< The job has no process left on the host.
  bool simulated = false;

  bool operator==(const UsageReport&) const = default;
};

/// The InfiniBand adapters that a host finds in itself.
struct HostAdapters {
  struct Adapter {
    Guid guid;           ///< Of the node.
    std::string device;  ///< Like `mlx5_0`.

    bool operator==(const Adapter&) const = default;
  };

  std::string host;
  Time at;
  std::vector<Adapter> adapters;

  bool operator==(const HostAdapters&) const = default;
};

}  // namespace weft
