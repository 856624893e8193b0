#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "collectors/fabric/manager_watch.h"
#include "collectors/fabric/patrol.h"
#include "collectors/fabric/table_keeper.h"
#include "model/records.h"

namespace weft::fabric {

/// Watches one subnet. It runs sweeps, discovery and table reading side by side on one engine, and
/// decides what to send. For one thread; it must live until the engine steps no more.
class Collector {
 public:
  /// Takes one batch. Replies wait while it runs, so it should be quick.
  using Sink = std::function<void(std::vector<Record>)>;

  struct Settings {
    std::string fabric;
    std::chrono::nanoseconds interval;
    Totals* totals = nullptr;
    bool reset_saturated = false;  ///< It needs `totals`.
  };

  Collector(Engine& engine, Settings settings, Sink sink);

  void run_until(Instant end);
  /// From the next sweep on.
  void set_interval(std::chrono::nanoseconds interval) { settings_.interval = interval; }

 private:
  Instant tend_manager();
  Instant tend_sweeps();
  void finish_sweep();
  void announce_topology();
  Instant announce_routes();
  void send(Record record);

  Engine& engine_;
  Settings settings_;
  Sink sink_;

  Mapper mapper_{engine_};
  Patrol patrol_{engine_, mapper_};
  TableKeeper tables_{engine_, mapper_.survey(), Effort::kBackground};
  ManagerWatch manager_{engine_, mapper_.survey()};
  Instant manager_due_;

  Roster roster_{engine_};
  std::shared_ptr<const Topology> adopted_;
  std::optional<Sweeper> sweeper_;
  Instant sweep_due_;
  bool lids_in_doubt_ = false;
  bool failing_ = false;

  struct Announced {
    std::shared_ptr<const Topology> topology;
    std::optional<SubnetManager> manager;
    std::uint64_t ticks_version = 0;

    bool operator==(const Announced&) const = default;
  };
  Announced announced_;
  Stamps stamps_;
  Instant reminder_due_;
  Instant routes_due_;
  std::optional<Instant> awaiting_tables_;  ///< Until when the first sweep waits.
};

}  // namespace weft::fabric
