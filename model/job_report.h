#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/verdict.h"

// What Weft has to say about one run of a job. Its sentences hold users' and devices' names as they
// are, and no times of day, which readers want in their own zone.

namespace weft {

struct Evidence {
  enum class Kind : std::uint8_t { kSuffered, kCaused, kFault, kReroute };

  Kind kind = Kind::kSuffered;
  std::string fabric;
  Time from;
  std::optional<Time> to;  ///< Empty while it goes on.
  std::optional<PortId> port;
  std::string message;
  std::vector<JobKey> jobs;     ///< The others: its culprits, or its victims.
  std::optional<Seconds> lost;  ///< By the job, or for kCaused by its victims.
};

std::string_view to_string(Evidence::Kind kind);

struct Advice {
  enum class Kind : std::uint8_t {
    kOffFabric,
    kIdleRails,
    kSpreadPlacement,
    kRankOrder,
    kRankImbalance,
    kTinyMessages
  };

  Kind kind = Kind::kOffFabric;
  std::string message;
  std::vector<std::string> hosts;  ///< Those that it is about. For kRankOrder, the better order.
};

std::string_view to_string(Advice::Kind kind);

/// The figures by which runs are compared.
struct Measures {
  std::optional<double> seconds;
  std::optional<double> hosts;
  std::optional<double> ranks;
  std::optional<double> leaves;
  std::optional<double> fewest_leaves;  ///< That have room for as many hosts.
  std::optional<double> mpi_fraction;
  std::optional<double> mpi_bytes;
  std::optional<double> message_bytes;  ///< The mean.
  std::optional<double> fabric_bytes;   ///< What its hosts' adapters sent.
  std::optional<double> slowdown;
  std::optional<double> lost_seconds;
  std::optional<double> faults;
  std::optional<double> reroutes;
};

inline constexpr std::array<std::pair<std::string_view, std::optional<double> Measures::*>, 13>
    kMeasures{{{"seconds", &Measures::seconds},
               {"hosts", &Measures::hosts},
               {"ranks", &Measures::ranks},
               {"leaves", &Measures::leaves},
               {"fewest_leaves", &Measures::fewest_leaves},
               {"mpi_fraction", &Measures::mpi_fraction},
               {"mpi_bytes", &Measures::mpi_bytes},
               {"message_bytes", &Measures::message_bytes},
               {"fabric_bytes", &Measures::fabric_bytes},
               {"slowdown", &Measures::slowdown},
               {"lost_seconds", &Measures::lost_seconds},
               {"faults", &Measures::faults},
               {"reroutes", &Measures::reroutes}}};

struct JobReport {
  Job job;
  Judgement judgement;
  std::string summary;
  Losses lost;  ///< In the time that was diagnosed, and no more than its time in MPI allows.
  std::map<JobKey, Job> culprits;  ///< What is known of those in the judgement.
  std::vector<Evidence> evidence;  ///< By kind, and within each the weightiest first.
  std::size_t evidence_left_out = 0;
  std::vector<Advice> advice;
  Measures measures;
  std::string library;
};

struct Comparison {
  struct Reason {
    std::string_view kind;  ///< A verdict's name, or one of those that docs/job-report.md lists.
    std::string message;
    std::optional<Seconds> time;  ///< How much longer it made the second run; negative for shorter.
  };

  std::string summary;
  std::vector<Reason> reasons;  ///< The weightiest first.
};

}  // namespace weft
