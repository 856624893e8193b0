#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "collectors/fabric/discovery.h"
#include "collectors/fabric/sweeper.h"
#include "collectors/fabric/table_reader.h"
#include "model/records.h"

namespace weft::fabric {

/// Watches one subnet. It decides when to sweep, to discover and to read tables, and runs all three
/// side by side on one engine. For one thread; it must live until the engine steps no more.
class Collector {
 public:
  /// Takes one batch. It is called between sweeps, so that it does not delay reply times.
  using Sink = std::function<void(std::vector<Record>)>;

  Collector(Engine& engine, std::string fabric, std::chrono::nanoseconds interval, Sink sink);

  void run_until(Instant end);

 private:
  void tend_discovery();
  void tend_tables();
  void tend_sweeps();
  void finish_sweep();
  void announce();

  Engine& engine_;
  std::string fabric_;
  std::chrono::nanoseconds interval_;
  Sink sink_;

  std::optional<Discovery> discovery_;
  Instant discovery_due_;
  Instant discovery_rested_;  ///< The soonest that a sign of change may start the next.
  Survey survey_;
  bool change_seen_ = false;
  bool cut_off_ = false;

  std::optional<TableReader> table_reader_;
  Instant tables_due_ = Instant::max();
  std::chrono::nanoseconds tables_pause_{};
  bool tables_read_ = false;
  Routes routes_;
  Routes unsent_routes_;

  Roster roster_;
  std::shared_ptr<const Topology> adopted_;
  std::optional<Sweeper> sweeper_;
  Instant sweep_due_;
  bool failing_ = false;

  std::shared_ptr<const Topology> announced_;
  std::uint64_t announced_ticks_ = 0;
  Instant reminder_due_;
};

}  // namespace weft::fabric
