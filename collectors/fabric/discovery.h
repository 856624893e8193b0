#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "collectors/fabric/chart.h"
#include "collectors/fabric/engine.h"
#include "runtime/failure.h"

namespace weft::fabric {

struct SwitchRoute {
  Guid guid;
  DirectedRoute route;
};

struct Survey {
  std::shared_ptr<const Topology> topology;  ///< Its nodes have no Tick.
  std::vector<SwitchRoute> switches;         ///< Those that answered.
  unsigned dead_ends = 0;                    ///< Links that are up and led to no usable answer.
};

/// What to tell the user when a discovery gives no survey.
Failure local_port_failure();

/// One walk of the subnet by directed routes, a hop further in each round. A round first asks who
/// is behind the open ports and then asks the newcomers about themselves: never both at once, since
/// the first kind of request could be going to any device. It starts when it is made, moves on as
/// the engine steps, and must live until it is done or the engine steps no more.
class Discovery {
 public:
  /// `earlier` may be null. It says who is likely behind each port, so that many can be tried at
  /// once, and stands in for devices that have stopped answering.
  Discovery(Engine& engine, std::shared_ptr<const Topology> earlier);
  Discovery(const Discovery&) = delete;
  Discovery& operator=(const Discovery&) = delete;

  bool done() const { return outstanding_ == 0; }

  /// Call once, when done. Empty if the local port has no link or did not answer.
  std::optional<Survey> take();

 private:
  /// A switch, or one port of any other node.
  struct Visit {
    Chart::Entry& entry;
    DirectedRoute route;
    PortNumber port = 0;  ///< The port that has the LID: 0 on a switch.
    SpeedFields speed_fields;
    unsigned next_port = 1;
    unsigned failures = 0;
  };

  struct Exit {
    const Visit& from;
    PortNumber port = 0;
  };

  template <typename Handler>
  void ask(Guid device, const Request& request, Handler handler);

  void next_phase();
  void probe(Exit exit);
  void meet(const NodeInfo& info, const DirectedRoute& route);
  void describe(Visit& visit);
  void read_next_port(Visit& visit);
  void note_port(Visit& visit, PortNumber number, Payload port_info);

  Engine& engine_;
  std::shared_ptr<const Topology> earlier_;
  Chart chart_;
  std::deque<Visit> visits_;  ///< The first is the local port.
  std::size_t described_ = 0;
  std::vector<Exit> exits_;  ///< For the next round.
  unsigned outstanding_ = 0;
  unsigned dead_ends_ = 0;
};

}  // namespace weft::fabric
