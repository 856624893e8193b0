#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "collectors/fabric/mapper.h"
#include "collectors/fabric/sweeper.h"

namespace weft::fabric {

/// Asks single ports whether they are still as the survey has them, with one SMP each, and tells
/// the mapper of those that are not. It must live until the engine steps no more.
class Patrol {
 public:
  Patrol(Engine& engine, Mapper& mapper) : engine_(engine), mapper_(mapper) {}
  Patrol(const Patrol&) = delete;
  Patrol& operator=(const Patrol&) = delete;

  /// Call after each step of the engine.
  void tend();

  /// Call as a sweep starts. It lines up the ports of which a sweep tells nothing: those that have
  /// lost their link, those whose counters are out of reach, and a few of all the rest.
  void begin_round(const Roster& roster);

  void notice(PortId port, LinkSign sign);

 private:
  void note_losses();
  void line_up(PortId port, bool first = false);
  void line_up_in_turn();
  std::optional<PortId> end_to_ask(PortId port) const;
  void check_link(PortId port);
  void check_address(const Agent& agent);

  Engine& engine_;
  Mapper& mapper_;
  std::shared_ptr<const Topology> topology_;
  std::deque<PortId> queue_;
  PortSet queued_;
  PortSet asked_;            ///< In this round.
  std::deque<PortId> lost_;  ///< Ports of switches that have had a link, the latest first.
  PortId turn_;              ///< The last to be asked for no reason.
  unsigned outstanding_ = 0;
  unsigned addresses_outstanding_ = 0;
};

}  // namespace weft::fabric
