#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "analysis/job_flows.h"
#include "daemon/fabric_tracker.h"

namespace weft::daemon {

/// The present: every fabric, and the last minute of every job's reports. It never touches the
/// database, and applying a record twice changes nothing. Any thread may use it.
class LiveState {
 public:
  explicit LiveState(Naming naming = {})
      : naming_(std::make_shared<const Naming>(std::move(naming))) {}

  /// Takes over a fabric that was rebuilt from the database.
  void adopt(FabricTracker fabric);
  void apply(const Record& record, Time now);

  std::shared_ptr<const Naming> naming() const;
  void rename(Naming naming);

  std::vector<analysis::SharedReport> recent_reports() const;

  /// By name.
  std::vector<FabricView> views() const;
  std::optional<FabricView> view(const std::string& fabric) const;

  /// With the jobs on each port. They are worked out on demand, outside the lock that ingest takes.
  std::optional<FabricView> attributed_view(const std::string& fabric, Time now);

 private:
  using ReportKey = std::tuple<Time, JobKey, std::string, std::string, Time>;

  struct Attributed {
    std::shared_ptr<const FabricLayout> layout;
    std::shared_ptr<const Attribution> attribution;
    std::uint64_t changes = 0;
    std::chrono::steady_clock::time_point made;
    std::chrono::steady_clock::duration cost{};
  };

  FabricTracker& tracker(const std::string& fabric);
  void keep(const NodeReport& report, Time now);

  mutable std::mutex mutex_;
  std::shared_ptr<const Naming> naming_;
  std::map<std::string, FabricTracker> fabrics_;
  std::map<ReportKey, analysis::SharedReport> reports_;  ///< The earliest end first.
  std::uint64_t changes_ = 0;

  std::mutex attributing_;  ///< Taken before mutex_.
  std::map<std::string, Attributed> attributed_;
};

}  // namespace weft::daemon
