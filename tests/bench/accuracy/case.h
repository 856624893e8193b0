#pragma once

#include <array>
#include <optional>
#include <set>
#include <span>
#include <string_view>

#include "tests/bench/accuracy/sites.h"
#include "tools/sim/scenario.h"

namespace weft::accuracy {

/// How long a scenario runs. There is a sweep each second, and Weft is asked after the last.
inline constexpr std::chrono::seconds kLength{12};

/// What is planted among jobs that would otherwise not hinder one another.
enum class Trouble : std::uint8_t {
  kIncast,
  kAllToAll,
  kHalo,
  kRing,
  kStorageWrite,
  kStorageRead,
  kSeveral,
  kUnevenRoutes,
  kSelfInflicted,  ///< It need hurt no job but its own.
  kSlowReceiver,
  kDegradedLink,
  kCalm,  ///< This and the next are healthy.
  kBusy,
};

inline constexpr std::array<std::string_view, 13> kTroubleNames{
    "incast",        "all-to-all", "halo",          "ring",           "storage-write",
    "storage-read",  "several",    "uneven-routes", "self-inflicted", "slow-receiver",
    "degraded-link", "calm",       "busy"};

constexpr bool is_healthy(Trouble trouble) { return trouble >= Trouble::kCalm; }
constexpr std::string_view to_string(Trouble trouble) {
  return kTroubleNames[std::size_t(trouble)];
}

/// Five seeds in eight are congested, and their kinds take turns.
Trouble trouble_of(std::uint64_t seed);

/// What is wrong with the measurements.
struct Noise {
  double lost_samples = 0;
  double lost_reports = 0;
  std::optional<std::size_t> lost_sweep;
  Milliseconds jitter{};  ///< How late a sample may be stamped.
  double payload = 1;     ///< The part of the bytes on the wire that agents see.
};

using JobId = std::uint64_t;

struct Case {
  std::uint64_t seed = 0;
  Trouble trouble = Trouble::kCalm;
  const Site* site = nullptr;
  bool adaptive = false;
  sim::Scenario scenario;
  std::set<JobId> culprits;  ///< Empty if it is healthy, or the trouble is a link's.
  sim::Elapsed onset{};
  Noise noise;

  sim::Fabric fabric() const;
  bool may_hurt_only_itself() const { return trouble == Trouble::kSelfInflicted; }
};

/// One try at the seed's scenario. Empty where a first look shows that the trouble slows nobody.
/// Nothing that Weft says has a part in this.
std::optional<Case> draw(std::uint64_t seed, unsigned attempt, bool adaptive,
                         std::span<const Site> sites);

/// The job whose traffic it is; 0 for a bare flow.
inline JobId job_of(const sim::Workload& workload) {
  return workload.job ? workload.job->id : workload.owner.value_or(0);
}

/// As `weft-sim --scenario` reads it.
std::string to_toml(const sim::Scenario& scenario);

}  // namespace weft::accuracy
