#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "tools/sim/counter_bank.h"
#include "tools/sim/delivery.h"
#include "tools/sim/protocol.h"
#include "tools/sim/statistics.h"

namespace weft::sim {

struct Timing {
  Elapsed round_trip = std::chrono::microseconds{250};  ///< Without the device's own time.
  Elapsed service = std::chrono::microseconds{50};      ///< A device serves one request at a time.
  /// From a change of a link until the subnet manager has dealt with it.
  Elapsed manager_delay = std::chrono::milliseconds{200};
};

/// Never used twice.
using ClientId = std::uint32_t;

/// Carries requests to the devices and their answers back, and retries and gives up as the kernel
/// does. It reads no clock. It refers to the fabric and the counters.
class Exchange {
 public:
  using Deliver = std::function<void(ClientId, UserHeader, std::span<const std::uint8_t>)>;

  Exchange(const Fabric& fabric, CounterBank& counters, Timing timing);

  void submit(ClientId client, Arrival from, const Request& request, Elapsed sent);
  /// Hands over each reply and timeout that is due by `now`.
  void advance_to(Elapsed now, const Deliver& deliver);
  std::optional<Elapsed> next_due() const;
  /// Drops what a client that has gone still had in flight.
  void forget(ClientId client);

  const Statistics& statistics() const { return statistics_; }

 private:
  struct Transaction {
    ClientId client = 0;
    Arrival from;
    UserHeader header;
    Mad mad;
    std::optional<NodeIndex> device;  ///< The one that its first try reached.
    std::uint32_t retries_used = 0;
    // Of the try that is answered first.
    Elapsed reply_due = Elapsed::max();
    Delivery delivery;
    Mishap mishap = Mishap::kNone;
    Elapsed mishap_delay{};
  };

  /// A reply that no transaction waits for any more.
  struct Straggler {
    ClientId client = 0;
    UserHeader header;
    std::vector<std::uint8_t> bytes;
  };

  /// Sends it once more, and returns when it is answered or that try is given up.
  Elapsed transmit(Transaction& transaction, Elapsed sent);
  void reach_device(Transaction& transaction, const Delivery& delivery, Elapsed sent);
  /// Has the device answer. The bytes last until the next call.
  std::span<const std::uint8_t> serve(const Transaction& transaction, const Delivery& delivery,
                                      Elapsed moment);
  void answer(const Transaction& transaction, Elapsed now, const Deliver& deliver);

  const Fabric& fabric_;
  CounterBank& counters_;
  Timing timing_;
  std::vector<Elapsed> busy_until_;  ///< By NodeIndex.
  std::multimap<Elapsed, Transaction> pending_;
  std::multimap<Elapsed, Straggler> stragglers_;
  std::vector<std::uint8_t> reply_;
  Statistics statistics_;
};

}  // namespace weft::sim
