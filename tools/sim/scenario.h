#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/sim/conditions.h"
#include "tools/sim/fault.h"
#include "tools/sim/pattern.h"

namespace weft::sim {

/// Demands change only at multiples of this.
inline constexpr std::chrono::milliseconds kStep{100};

struct Phase {
  Elapsed duration{};
  double demand = 0;  ///< The part of its link's rate that each sender would like to use.
};

/// What the scheduler and the agents would say of a job.
struct JobIdentity {
  std::uint64_t id = 0;  ///< Of its first run.
  std::string name;
  std::string user;
  bool has_agent = true;
  std::uint32_t gpus = 0;  ///< On each host. With any, it uses NCCL and no MPI.
  std::uint64_t message_bytes = 1 << 20;
  double mpi_share = 0.2;  ///< The part of its time that it spends in MPI when nothing holds it up.
  double imbalance = 0;    ///< The part of their time that the other ranks wait for rank 0.
};

/// A job's MPI traffic, its traffic with storage, or a bare flow that nobody reports.
struct Workload {
  std::optional<JobIdentity> job;
  std::optional<std::uint64_t> owner;  ///< The id of the job whose storage traffic this is.
  std::size_t line = 0;                ///< In the scenario file.
  std::vector<std::string> hosts;      ///< By rank.
  std::uint32_t servers = 0;           ///< How many of the hosts, at the end, are storage servers.
  Pattern pattern = Pattern::kRing;
  std::size_t rails = SIZE_MAX;  ///< How many of a host's adapters it uses, at most.
  bool on_fabric = true;         ///< Otherwise its bytes go by some other network.
  Elapsed start{};
  std::optional<Elapsed> duration;  ///< Empty: it never ends.
  std::optional<Elapsed> every;     ///< From one start to the next. Empty: it runs once.
  std::vector<Phase> phases;        ///< At least one. They cycle from the start of each run.
  double variation = 0;             ///< How far the demand wanders, as a part of itself.

  /// Which run is under way, counted from 0.
  std::optional<std::uint64_t> run_at(Elapsed moment) const;
  /// From 0 to 1, and the same whenever it is asked.
  double demand_at(Elapsed moment) const;
};

struct Scenario {
  std::string source;  ///< The file's name, for messages.
  std::vector<Workload> workloads;
  std::vector<Fault> faults;
};

}  // namespace weft::sim
