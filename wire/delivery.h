#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "model/sender_status.h"
#include "wire/http_client.h"
#include "wire/spool.h"

namespace weft::wire {

using Deadline = std::chrono::steady_clock::time_point;

/// Why a batch has to be kept for another try, with the remedy. Empty when it is done with.
using Obstacle = std::optional<std::string>;

/// The server lets batches from a backlog wait when it has live ones to see to.
enum class Urgency : std::uint8_t { kLive, kBacklog };

struct Attempt {
  enum class Outcome : std::uint8_t {
    kTaken,
    kDamaged,   ///< It never will be taken, which has been logged.
    kRefused,   ///< Not this batch, for now. Others may be taken.
    kDeferred,  ///< It is from a backlog, and the server is busy.
    kFailed,    ///< No batch would be taken just now.
    kUnheard,   ///< No reply came.
  };

  Outcome outcome = Outcome::kTaken;
  Obstacle obstacle;
  std::optional<Time> server_clock;  ///< From report_status(), if the server gave it.
};

Attempt post_batch(HttpClient& client, std::string_view batch, Urgency urgency, Deadline deadline,
                   const std::stop_token& stop = {});

/// From a backlog. One that is refused or damaged should be tried batch by batch.
Attempt post_bundle(HttpClient& client, std::string_view bundle, Deadline deadline,
                    const std::stop_token& stop);

Attempt report_status(HttpClient& client, const SenderStatus& status, Deadline deadline,
                      const std::stop_token& stop = {});
std::string to_json(const SenderStatus& status);

/// Posts one batch. One that is damaged counts as done, so that it does not block those behind it.
Obstacle deliver(HttpClient& client, std::string_view batch, Deadline deadline,
                 const std::stop_token& stop = {});

/// Delivers and removes batches, the oldest first, until the spool is empty or the server takes
/// none. One that it refuses stays, and does not hold up the rest.
Obstacle drain(Spool& spool, HttpClient& client, Deadline deadline);

}  // namespace weft::wire
