#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/job.h"

namespace weft {

/// The id of every stand-in.
inline constexpr std::string_view kAnotherJob = "another job";

/// Turns the keys of other people's jobs into stand-ins, for one reply to one user. A job is hidden
/// until it is known to be the user's. For one thread at a time.
class JobVeil {
 public:
  /// Picks out the user's own.
  using Owned = std::function<std::set<JobKey>(const std::set<JobKey>&)>;

  explicit JobVeil(Owned owned) : owned_(std::move(owned)) {}

  /// Asks about all of these at once.
  void look_up(std::set<JobKey> keys);
  void show(const JobKey& key) { shown_.insert(key); }
  bool shows(const JobKey& key) const { return shown_.contains(key); }

  /// The key itself, or a stand-in whose attempt tells it from this veil's others.
  JobKey cover(const JobKey& key);

 private:
  Owned owned_;
  std::set<JobKey> shown_;
  std::map<JobKey, std::uint32_t> stand_ins_;
};

/// `job 7`, `jobs 7 and 8 (20%)`, `another job`, or `job 7 and 2 other jobs`. Each item is an id,
/// and may go on with a remark.
std::string name_jobs(const std::vector<std::string>& items);

}  // namespace weft
