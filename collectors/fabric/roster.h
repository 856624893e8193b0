#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "collectors/fabric/counter_sets.h"
#include "collectors/fabric/engine.h"
#include "collectors/fabric/last_reading.h"
#include "model/topology.h"

namespace weft::fabric {

struct WatchedPort {
  PortNumber number = 0;
  LinkRate rate;
  std::optional<LastReading> last;
};

/// What answers counter requests at one LID: a switch, or one port of an adapter.
struct Agent {
  enum class State { kAbsent, kJoining, kReady };

  Guid node;
  Guid port_guid;
  Lid lid = 0;
  std::vector<WatchedPort> ports;
  State state = State::kAbsent;
  CounterSets sets;        ///< Once it is ready.
  bool tells_lid = false;  ///< It answered check_lid() when it joined.
  unsigned unvouched = 0;  ///< Sweeps since its counters first moved after the last check_lid().
  unsigned missed = 0;     ///< Sweeps in a row that went without it.
};

/// Asks who holds the agent's LID now, since counter replies do not say who sent them. The handler
/// gets nothing if nobody told.
void check_lid(Engine& engine, const Agent& agent, std::function<void(std::optional<bool>)> holds);

/// The agents to sweep, and what each can do. An agent is ready once it has shown that it holds its
/// LID and gives counters. Absent ones are tried again in the background, a few at a time, so that
/// sweeps never wait for them. It must live until the engine steps no more.
class Roster {
 public:
  explicit Roster(Engine& engine) : engine_(engine) {}
  Roster(const Roster&) = delete;
  Roster& operator=(const Roster&) = delete;

  /// Not during a sweep. What is known of agents that kept their LID is kept.
  void adopt(const Topology& topology);

  /// Starts another try at the absent agents.
  void recall();

  /// True once every agent has had its first try.
  bool settled() const { return newcomers_ == 0; }

  /// In the order of their ports.
  std::span<const std::shared_ptr<Agent>> agents() const { return agents_; }

  /// A copy of `topology` with the Ticks that have been read.
  Topology with_ticks(const Topology& topology) const;
  /// Changes whenever with_ticks() would.
  std::uint64_t ticks_version() const { return ticks_version_; }

 private:
  struct Trial {
    std::shared_ptr<Agent> agent;
    bool first = false;
    PortSample sample;  ///< Of the agent's first port.
    std::optional<std::uint8_t> tick;
  };

  void recall_next();
  void read_claims(const Trial& trial);
  void try_extended(const Trial& trial);
  void try_basic(const Trial& trial);
  void learn_tick(const Trial& trial);
  void confirm_lid(const Trial& trial);
  void conclude(const Trial& trial, Agent::State state);
  void ask(const Trial& trial, CounterAttribute attribute, Engine::Handler handler);

  Engine& engine_;
  std::vector<std::shared_ptr<Agent>> agents_;
  std::unordered_map<Guid, std::uint8_t> ticks_;  ///< Also of nodes that left: most return.
  std::uint64_t ticks_version_ = 0;
  std::deque<std::shared_ptr<Agent>> to_recall_;
  unsigned recalling_ = 0;
  unsigned newcomers_ = 0;
};

}  // namespace weft::fabric
