#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "collectors/fabric/keyring.h"
#include "collectors/fabric/packet.h"
#include "collectors/fabric/transport.h"
#include "model/records.h"

namespace weft::fabric {

struct Limits {
  unsigned counter_requests = 128;  ///< In flight at once.
  unsigned smps = 16;               ///< In flight at once. VL15 has no flow control.
  unsigned per_device = 2;          ///< Of either kind.
  unsigned attempts = 3;            ///< The timeout doubles with each.
  Milliseconds timeout{100};
  unsigned per_second = 0;  ///< Attempts of all kinds together; 0 for no ceiling.
};

/// What it takes to be let in.
struct Access {
  Keyring keys;
  Guid local_port;                 ///< Whose key the empty route takes.
  std::uint8_t service_level = 0;  ///< Of counter requests.
};

/// Like `1200 sent, 3 timed out`. It leaves out what did not happen.
std::string to_string(const RequestCounts& counts);

enum class Outcome { kAnswered, kRefused, kUnanswered };

struct Reply {
  Outcome outcome = Outcome::kUnanswered;
  Payload payload;  ///< Only if answered, and only until the handler returns.

  explicit operator bool() const { return outcome == Outcome::kAnswered; }
};

/// How hard a request is pressed.
enum class Effort : std::uint8_t {
  kFull,
  kBackground,  ///< It yields to all others, and leaves them a quarter of the places.
  kFirstTry,    ///< One attempt, for callers that act on the first sign of silence.
  kOtherTries,  ///< The attempts that kFirstTry left out.
  kAtOnce,      ///< One attempt, ahead of all that waits.
};

/// Keeps a bounded number of requests in flight, and sees each through timeouts, busy replies and
/// redirects. SMPs and counter requests queue apart, so neither waits for the other. It knows no
/// topology: a device is only a key to count against. For one thread.
class Engine {
 public:
  using Handler = std::function<void(const Reply&)>;

  /// Requests whose receiver is not known yet share the allowance of this one device, since they
  /// may all be going to the same.
  static constexpr Guid kUnknownDevice{~std::uint64_t{0}};

  explicit Engine(Transport& transport, Limits limits = {}, Access access = {});

  /// `handler` is called exactly once, from step(), and may submit more.
  void submit(Guid device, const Request& request, Handler handler, Effort effort = Effort::kFull);

  /// Sends what the limits allow and handles what has come, waiting until `latest` at most.
  void step(Instant latest);

  Instant now() const { return transport_.now(); }
  const Limits& limits() const { return limits_; }
  Keyring& keys() { return access_.keys; }
  const RequestCounts& counts() const { return counts_; }

 private:
  struct Task {
    Guid device;
    Request request;
    Handler handler;
    Effort effort = Effort::kFull;
    unsigned failures = 0;
    unsigned deferrals = 0;  ///< Busy replies and redirects.
    bool admitted = false;   ///< It holds part of its device's allowance.
    Instant sent;
  };

  struct Device {
    unsigned admitted = 0;
    unsigned silences = 0;  ///< Requests in a row that used up all their attempts.
    std::list<Task> waiting;
  };

  struct Lane {
    unsigned room = 0;
    unsigned background_room = 0;
    std::deque<Task> ready;
    std::deque<Task> background;
    std::unordered_map<Guid, Device> devices;  ///< Those with an admitted task.

    std::deque<Task>& queue_of(const Task& task) {
      return task.effort == Effort::kBackground ? background : ready;
    }
  };

  struct Redirection {
    Guid device;
    Address target;
  };

  struct PastAttempt {
    std::uint32_t transaction = 0;
    bool answered = false;
  };

  using Flights = std::unordered_map<std::uint32_t, Task>;

  Lane& lane_of(const Task& task);
  Milliseconds timeout_of(const Task& task) const;
  Address destination_of(const Task& task) const;
  std::uint64_t key_of(const Request& request) const;
  Instant next_check_of(const Task& task) const;

  void resume(Task task);
  void release(Task& task);
  void refill();
  bool launch_next(Lane& lane);
  bool under_ceiling();
  void launch(Task task);
  Task land(Flights::iterator flight, bool answered);
  void dispatch(const Arrival& arrival);
  void count_unexpected(std::uint32_t transaction);
  void redirect(Task task, const Mad& reply);
  void retry(Task task);
  void give_up(Task task);
  void defer(Task task);
  void finish(Task task, const Reply& reply);
  void check_clocks();

  Transport& transport_;
  Limits limits_;
  Access access_;
  RequestCounts counts_;
  Lane smps_;
  Lane counters_;
  Flights flights_;  ///< By transaction id. Every attempt has its own.
  std::multimap<Instant, Task> paused_;
  std::unordered_map<Lid, Redirection> redirections_;
  std::array<PastAttempt, 4096> past_{};  ///< By transaction id, modulo the size.
  std::uint32_t last_transaction_ = 0;
  Instant paid_until_;                   ///< When the ceiling allows the next attempt.
  Instant next_check_ = Instant::max();  ///< No flight or pause needs attention before this.
};

}  // namespace weft::fabric
