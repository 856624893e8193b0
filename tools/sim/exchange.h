#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "tools/sim/performance_agent.h"
#include "tools/sim/protocol.h"
#include "tools/sim/statistics.h"

namespace weft::sim {

struct Timing {
  Elapsed round_trip = std::chrono::microseconds{250};  ///< Without the device's own time.
  Elapsed service = std::chrono::microseconds{50};      ///< A device serves one request at a time.
};

/// Never used twice.
using ClientId = std::uint32_t;

/// Carries requests to the devices and their answers back, and retries and gives up as the kernel
/// does. It reads no clock. It refers to the fabric and the traffic.
class Exchange {
 public:
  using Deliver = std::function<void(ClientId, UserHeader, std::span<const std::uint8_t>)>;

  Exchange(const Fabric& fabric, Traffic& traffic, Timing timing);

  void submit(ClientId client, const Request& request, Elapsed sent);
  /// Hands over each reply and timeout that is due by `now`.
  void advance_to(Elapsed now, const Deliver& deliver);
  std::optional<Elapsed> next_due() const;
  /// Drops what a client that has gone still had in flight.
  void forget(ClientId client);

  const Statistics& statistics() const { return statistics_; }

 private:
  struct Transaction {
    ClientId client = 0;
    UserHeader header;
    Mad mad;
    std::optional<Arrival> target;
    Elapsed reply_due = Elapsed::max();
    std::uint32_t retries_used = 0;

    std::optional<NodeIndex> device() const {
      return target ? std::optional{target->node} : std::nullopt;
    }
  };

  std::optional<Arrival> find_target(const UserHeader& header, Mad& packet) const;
  /// Sends it once more, and returns when it is answered or that try is given up.
  Elapsed transmit(Transaction& transaction, Elapsed sent);
  void answer(Transaction& transaction, Elapsed served, const Deliver& deliver);

  const Fabric& fabric_;
  PerformanceAgent performance_;
  Timing timing_;
  std::vector<Elapsed> busy_until_;  ///< By NodeIndex.
  std::multimap<Elapsed, Transaction> pending_;
  Statistics statistics_;
};

}  // namespace weft::sim
