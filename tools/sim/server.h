#pragma once

#include <chrono>
#include <map>
#include <string>

#include "tools/sim/connection.h"
#include "tools/sim/control.h"
#include "tools/sim/exchange.h"
#include "tools/sim/fault_schedule.h"
#include "tools/sim/local_ports.h"

namespace weft::sim {

/// Serves the fabric to the stand-ins for libibumad, in real time and on one thread. It refers to
/// what it is given.
class Server {
 public:
  using Clock = std::chrono::steady_clock;

  /// Listens at once. `epoch` is when the scenario begins. `control` may be null.
  Server(const Fabric& fabric, CounterBank& counters, FaultSchedule& faults, ControlSocket* control,
         Timing timing, Clock::time_point epoch);

  /// For kSocketVariable. The name is abstract, so it leaves no file behind.
  const std::string& socket_name() const { return socket_name_; }
  void serve_until_readable(int fd);
  const Statistics& statistics() const { return exchange_.statistics(); }

 private:
  void accept_client();
  void read_requests();
  void hand_over_replies();
  /// Also asks the clients to wake it, if it would sleep through their requests.
  timespec prepare_to_sleep();

  CounterBank& counters_;
  FaultSchedule& faults_;
  ControlSocket* control_;
  Exchange exchange_;
  Elapsed round_trip_;
  Clock::time_point epoch_;
  LocalPorts local_ports_;
  FileDescriptor listener_;
  std::string socket_name_;
  std::map<ClientId, Connection> clients_;
  ClientId next_client_ = 0;
};

}  // namespace weft::sim
