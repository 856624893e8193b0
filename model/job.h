#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/time.h"

namespace weft {

struct JobKey {
  std::string cluster;  ///< Empty where the sender does not know it.
  std::string id;
  std::uint32_t attempt = 0;  ///< How often the job has been requeued.

  auto operator<=>(const JobKey&) const = default;
};

/// A scheduler's word that a job began or ended. Fields that it does not know stay empty.
struct JobEvent {
  enum class Kind : std::uint8_t { kStarted, kEnded };

  Kind kind = Kind::kStarted;
  Time at;
  /// For kEnded the attempt is only a hint: a requeued job's epilog already has the next number.
  JobKey key;
  std::string name;
  std::string user;
  std::optional<std::uint32_t> uid;
  std::string account;
  std::string partition;
  std::vector<std::string> hosts;
  std::string state;  ///< For kEnded: Slurm's name for it, in lower case.
  /// The scheduler named the state. Otherwise it was inferred from an exit code, which is also 0
  /// for a job that was cancelled or ran out of time.
  bool state_confirmed = false;
  bool simulated = false;

  bool operator==(const JobEvent&) const = default;
};

/// One attempt of a job, as far as it is known.
struct Job {
  JobKey key;
  std::string name;
  std::string user;
  std::optional<std::uint32_t> uid;
  std::string account;
  std::string partition;
  std::vector<std::string> hosts;  ///< Sorted.
  Time start;
  std::optional<Time> end;
  std::string state = "running";
  bool state_confirmed = false;
  bool scheduled = false;  ///< A scheduler has spoken of it. Otherwise only its agents have.
  bool simulated = false;

  bool operator==(const Job&) const = default;
};

/// Adds to the job's hosts those that it does not list yet under any spelling.
void add_hosts(Job& job, const std::vector<std::string>& hosts);

}  // namespace weft
