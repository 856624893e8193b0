#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "analysis/congestion/diagnostician.h"
#include "daemon/flush_lock.h"
#include "storage/database.h"

namespace weft::daemon {

/// What diagnosis has found and the database does not have yet. While the database is down, tolls
/// add up and the rest waits, up to a bound. Any thread may use it; only flush() waits.
class DiagnosisLog {
 public:
  explicit DiagnosisLog(storage::Database& database) : database_(database) {}

  void add(const std::string& fabric, analysis::EpisodeNews news);
  void add(const std::string& fabric, Time until, const std::map<JobKey, Toll>& tolls);
  void add(const std::string& fabric, std::shared_ptr<const PortShares> slice);
  /// Jobs that crossed a faulty link, which is named by its lower end.
  void add_crossing(const std::string& fabric, PortId link, Time at, std::set<JobKey> jobs);
  void add_span(const std::string& fabric, TimeRange diagnosed);

  /// Throws Unavailable and keeps everything, or SqlError and drops what was refused.
  /// Returns how many jobs' tolls it stored.
  std::size_t flush();

 private:
  struct Unstored {
    std::map<std::pair<Time, PortId>, Episode> episodes;
    std::deque<StandingTree> states;
    std::map<Time, Time> spans;
    std::map<std::pair<Time, PortId>, std::set<JobKey>> crossings;
    std::deque<std::shared_ptr<const PortShares>> slices;
    std::size_t share_entries = 0;
    std::map<JobKey, Toll> tolls;
    Time tolled_until;
  };

  void count_drop();
  std::size_t store_attempted();

  storage::Database& database_;
  FlushLock flushing_;  ///< Guards attempted_, and is taken before mutex_.
  /// A commit that seemed to fail may have succeeded, so these are tried again just as they were.
  std::map<std::string, Unstored> attempted_;
  std::mutex mutex_;
  std::map<std::string, Unstored> gathered_;
  std::uint64_t dropped_ = 0;
};

}  // namespace weft::daemon
