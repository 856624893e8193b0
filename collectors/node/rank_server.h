#pragma once

#include <chrono>
#include <vector>

#include "collectors/node/gpu/agents.h"
#include "collectors/node/host_watch.h"
#include "collectors/node/launches.h"
#include "collectors/node/rank_socket.h"
#include "runtime/stop_signal.h"

namespace weft::node {

/// weft-node's one loop: it admits ranks, sees them go, and has their launches reported.
class RankServer {
 public:
  RankServer(const RankSocket& socket, Launches& launches, GpuAgents& gpus, HostWatch& host,
             std::chrono::nanoseconds interval)
      : socket_(socket), launches_(launches), gpus_(gpus), host_(host), interval_(interval) {}

  /// Makes a last report before it returns.
  /// It calls `tend` after each round, and those are at most 30 s apart.
  void run(const StopSignal& stop, const std::function<void()>& tend = [] {});

 private:
  using Clock = std::chrono::steady_clock;

  struct Connection {
    RankSocket::Caller caller;  ///< Its socket is closed once it is done with.
    Clock::time_point greeting_due;
    Launches::Ticket ticket;  ///< Null until it has greeted.
    bool is_gpu_agent = false;
  };

  void wait_and_serve(const StopSignal& stop, Clock::time_point until);
  void accept_callers();
  void greet(Connection& connection);
  void sight(const Connection& connection);
  void refuse(std::uint32_t uid, std::string_view cause);

  const RankSocket& socket_;
  Launches& launches_;
  GpuAgents& gpus_;
  HostWatch& host_;
  std::chrono::nanoseconds interval_;
  std::vector<Connection> connections_;
  Clock::time_point endings_due_ = Clock::time_point::max();
  bool out_of_descriptors_ = false;
  Clock::time_point quiet_until_;
  std::uint64_t refusals_ = 0;
};

}  // namespace weft::node
