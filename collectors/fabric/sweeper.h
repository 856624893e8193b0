#pragma once

#include <vector>

#include "collectors/fabric/roster.h"
#include "model/records.h"

namespace weft::fabric {

/// One pass over the counters of the roster's ports. It starts when it is made, moves on as the
/// engine steps, and must live until it is done or the engine steps no more.
///
/// Counters are asked for by LID, and LIDs move. So readings that do not follow from the last ones
/// count only once their agent has shown that it still holds its LID. If one does not, or an agent
/// has fallen silent, all the others have to show it too.
class Sweeper {
 public:
  Sweeper(Engine& engine, Roster& roster);
  Sweeper(const Sweeper&) = delete;
  Sweeper& operator=(const Sweeper&) = delete;

  bool done() const { return outstanding_ == 0; }

  /// True if a link or a LID seems to have changed.
  bool saw_change() const { return lids_in_doubt_ || link_went_down_; }

  /// Call once, when done. The fabric's name is left empty.
  Sweep take();

 private:
  /// One agent's part in the sweep.
  struct Turn {
    Agent& agent;
    std::span<PortSample> samples;  ///< One for each of the agent's ports.
    std::size_t next = 0;
    unsigned failures = 0;
    bool answered = false;
    bool surprising = false;
    bool checked = false;
  };

  void read_next_port(Turn& turn);
  void read(Turn& turn, std::size_t index, CounterAttribute attribute);
  void note_silence(Turn& turn);
  void compare_with_last(Turn& turn, std::size_t index);
  void check(Turn& turn);
  void count_down();

  Engine& engine_;
  Instant began_;
  Sweep sweep_;
  std::vector<Turn> turns_;
  unsigned outstanding_ = 0;
  bool lids_in_doubt_ = false;
  bool link_went_down_ = false;
};

}  // namespace weft::fabric
