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
  /// The attempt's start, where the event comes from the scheduler's records and not from a hook.
  /// The attempt is then no hint, and a kEnded tells the whole story.
  std::optional<Time> began;
  /// Accounting before Slurm 24.11 does not count restarts, so `began` has to tell attempts apart.
  bool attempt_unknown = false;
  std::vector<std::string> aliases;

  bool operator==(const JobEvent&) const = default;
};

/// All the jobs that a scheduler had running or requeued at one moment. Any other job of that
/// cluster, and any earlier attempt of these, is over.
struct JobRoster {
  std::string cluster;
  Time at;
  std::vector<JobKey> jobs;

  bool operator==(const JobRoster&) const = default;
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
  /// Other ids that lead here, sorted: `57_3` for an array's task, and `61` and `60+1` for a
  /// component of a heterogeneous job.
  std::vector<std::string> aliases;

  bool operator==(const Job&) const = default;
};

/// Adds to the job's hosts those that it does not list yet under any spelling.
void add_hosts(Job& job, const std::vector<std::string>& hosts);

}  // namespace weft
