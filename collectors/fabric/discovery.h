#pragma once

#include <bitset>
#include <deque>
#include <optional>
#include <vector>

#include "collectors/fabric/chart.h"
#include "collectors/fabric/engine.h"
#include "collectors/fabric/survey.h"
#include "runtime/failure.h"

namespace weft::fabric {

/// What to tell the user when a discovery gives no survey.
Failure local_port_failure();

/// One walk of the subnet by directed routes, a hop further in each round. A round first asks the
/// newest switches which of their ports are up, and then probes who is behind those. A probe could
/// be going to any device with an unexplained port, so only the others are asked anything
/// meanwhile. It starts when it is made, moves on as the engine steps, and must live until it is
/// done or the engine steps no more.
class Discovery {
 public:
  /// `earlier` may be empty. It says who is likely behind each port, so that many can be probed at
  /// once, and stands in for devices that have stopped answering. With `doubts`, only those ports
  /// and whatever is new behind them are asked about, and the rest of `earlier` is taken on trust.
  Discovery(Engine& engine, Survey earlier, std::optional<PortSet> doubts = std::nullopt,
            Effort effort = Effort::kFull);
  Discovery(const Discovery&) = delete;
  Discovery& operator=(const Discovery&) = delete;

  bool done() const { return outstanding_ == 0; }

  /// Call once, when done. Empty if the local port has no link or did not answer.
  std::optional<Survey> take();

  /// Ports that the walk gave reason to look at again: the other links of a switch that lost one,
  /// and trusted links that led to no answer.
  const PortSet& leads() const { return leads_; }

 private:
  /// A switch, or one port of any other node.
  struct Visit {
    Chart::Entry& entry;
    DirectedRoute route;
    PortNumber port = 0;  ///< The port that has the LID: 0 on a switch.
    std::optional<SpeedFields> speed_fields;
    std::bitset<256> unread;  ///< Of a switch's ports.
    unsigned failures = 0;
    unsigned open_exits = 0;
    bool opened = false;
    bool exposed = false;  ///< A probe may be on its way here, even after its own are back.
    bool completed = false;
  };

  struct Exit {
    Visit& from;
    PortNumber port = 0;
  };

  template <typename Handler>
  void ask(Guid device, const Request& request, Effort effort, Handler handler);
  template <typename Handler>
  void ask(Visit& visit, SubnetAttribute attribute, PortNumber port, Handler handler);

  void next_phase();
  void follow_trusted_links(const Visit& visit);
  void probe(Exit exit);
  void try_key(Exit exit, Guid likely, std::vector<Guid> holders);
  void note_neighbour(Exit exit, const DirectedRoute& route, const Reply& reply);
  void meet(const NodeInfo& info, const DirectedRoute& route);
  void open(Visit& visit);
  void complete(Visit& visit);
  void read_ports(Visit& visit);
  void read_next_port(Visit& visit);
  void note_port(Visit& visit, PortNumber number, Payload port_info);
  bool is_trusted(const Visit& visit) const;

  Engine& engine_;
  Survey earlier_;
  std::optional<PortSet> doubts_;
  Effort effort_;
  Chart chart_;
  std::deque<Visit> visits_;     ///< The first is the local port.
  std::size_t round_begin_ = 0;  ///< The visits that this round opened.
  std::size_t round_end_ = 0;
  std::vector<Exit> exits_;           ///< For this round's probes.
  std::unordered_set<Guid> shunned_;  ///< Not to be entered on trust, since they may be dead.
  Survey survey_;
  PortSet leads_;
  unsigned outstanding_ = 0;
};

}  // namespace weft::fabric
