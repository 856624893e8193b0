#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "wire/http_client.h"
#include "wire/spool.h"

namespace weft::wire {

using Deadline = std::chrono::steady_clock::time_point;

/// Why a batch has to be kept for another try, with the remedy. Empty when it is done with.
using Obstacle = std::optional<std::string>;

/// Posts one batch. One that the server calls malformed is logged and counts as done, so that it
/// does not block those behind it.
Obstacle deliver(HttpClient& client, std::string_view batch, Deadline deadline,
                 const std::stop_token& stop = {});

/// Delivers and removes batches, the oldest first, until the spool is empty or one cannot be.
Obstacle drain(Spool& spool, HttpClient& client, Deadline deadline);

}  // namespace weft::wire
