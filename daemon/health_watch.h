#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "analysis/health/monitor.h"
#include "daemon/flush_lock.h"
#include "daemon/live_state.h"
#include "storage/database.h"

namespace weft::daemon {

/// Runs a HealthMonitor for each fabric and stores what they find. Open incidents are answered from
/// memory, and events wait there while the database is down. Any thread may use it.
class HealthWatch {
 public:
  /// Takes up the incidents that the database has open.
  HealthWatch(analysis::HealthPolicy policy, LiveState& live, storage::Database& database);

  /// Call it after each change to the fabric's live view.
  void observe(const std::string& fabric);

  /// The work that is kept off the ingest path, for one thread: route audits, expiry, and noting
  /// which jobs cross faulty links. Throws Unavailable after doing what it can.
  void tend(Time now);

  /// Judges the fabric's routes, if they have changed and settled.
  void audit(const std::string& fabric, Time now);

  void set_thresholds(std::map<Counter, std::uint64_t> errors_per_hour);
  void set_times(Milliseconds quiet_time, Milliseconds forget_after);

  /// Brings the database up to date with the events so far. Throws Unavailable.
  void flush();

  std::vector<Event> incidents(const std::string& fabric) const;

 private:
  struct Watched {
    Watched(const analysis::HealthPolicy& policy, const std::vector<Event>& open)
        : monitor(policy, open) {}

    analysis::HealthMonitor monitor;
    std::optional<FabricView> last;
  };

  /// Links with new trouble, and a view in which they are still up.
  struct Trouble {
    FabricView view;
    std::vector<PortId> links;
  };

  Watched& watched(const std::string& fabric);
  std::vector<Event> collect(const std::string& fabric);
  void record_jobs(const Trouble& trouble, Time now);

  analysis::HealthPolicy policy_;
  LiveState& live_;
  storage::Database& database_;

  FlushLock flushing_;  ///< Keeps an event's amendments in order. Taken before mutex_.
  mutable std::mutex mutex_;
  std::map<std::string, Watched> fabrics_;
  std::map<std::tuple<Time, std::string, EventKind, PortId>, Event> unstored_;
  std::uint64_t dropped_ = 0;
  std::deque<Trouble> troubles_;
  Time jobs_recorded_;
};

}  // namespace weft::daemon
