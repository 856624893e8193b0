#pragma once

#include <functional>
#include <vector>

#include "collectors/fabric/roster.h"
#include "collectors/fabric/totals.h"
#include "model/records.h"

namespace weft::fabric {

/// What a sweep can notice about a link.
enum class LinkSign {
  kDowned,  ///< LinkDowned has changed.
  kSilent,  ///< A request for this port has timed out.
  kIdle,    ///< Nothing came in, and the switch's LinkDowned is too narrow to rely on.
};

struct SweepOptions {
  std::function<void(PortId, LinkSign)> on_sign;  ///< Called as soon as one is seen, if set.
  Totals* totals = nullptr;
  bool reset_saturated = false;  ///< It needs `totals`.
};

/// One pass over the counters of the roster's ports. It starts when it is made, moves on as the
/// engine steps, and must live until it is done or the engine steps no more.
///
/// Counters are asked for by LID, and LIDs move. So readings that do not follow from the last ones
/// count only once their agent has shown that it still holds its LID. If one does not, or an agent
/// has fallen silent, all the others have to show it too. Some of those whose counters merely moved
/// are asked as well, in turn.
class Sweeper {
 public:
  Sweeper(Engine& engine, Roster& roster, SweepOptions options = {});
  Sweeper(const Sweeper&) = delete;
  Sweeper& operator=(const Sweeper&) = delete;

  bool done() const { return outstanding_ == 0; }

  /// Has every agent show that it holds its LID. It may make a sweep that was done go on.
  void doubt_lids();

  /// True if an agent turned out not to hold its LID.
  bool saw_lid_move() const { return lid_moved_; }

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
    bool nearly_full = false;
  };

  void read_next_port(Turn& turn);
  void read(Turn& turn, std::size_t index, CounterAttribute attribute,
            Effort effort = Effort::kFirstTry);
  void note_reply(Turn& turn, std::size_t index, CounterAttribute attribute, const Reply& reply);
  void report(PortId port, LinkSign sign) const;
  void note_silence(Turn& turn);
  void compare_with_last(Turn& turn, std::size_t index);
  void check(Turn& turn);
  void audit();
  void add_totals();
  void clear(const Agent& agent, PortId port, CounterMask counters);
  void count_down();

  Engine& engine_;
  SweepOptions options_;
  Instant began_;
  Sweep sweep_;
  std::vector<Turn> turns_;
  unsigned outstanding_ = 0;
  bool lids_in_doubt_ = false;
  bool lid_moved_ = false;
  bool audited_ = false;
  bool totalled_ = false;
};

}  // namespace weft::fabric
