#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "daemon/outlets/metrics_settings.h"
#include "daemon/outlets/write_request.h"
#include "web/outlet_status.h"

namespace weft::daemon {

/// Gathers the series on one thread and sends them, in order, on another. While the store is away
/// they wait in memory, and the oldest go when that is full. Any thread may use it.
class RemoteWriter {
 public:
  using Gather = std::function<void(web::SeriesSink&)>;

  explicit RemoteWriter(RemoteWritePlan plan) : plan_(std::move(plan)) {}

  /// Once. `gather` may ask for status().
  void start(Gather gather);
  /// Returns once `gather` is no longer being called.
  void stop() { sampling_ = {}; }

  web::DeliveryStatus status() const;

 private:
  void sample(const Gather& gather, const std::stop_token& stop);
  void enqueue(WriteRequest request);
  std::optional<WriteRequest> dequeue(const std::stop_token& stop);
  void send(const std::stop_token& stop);

  const RemoteWritePlan plan_;
  mutable std::mutex mutex_;
  std::condition_variable_any queued_;
  std::deque<WriteRequest> queue_;
  std::size_t queued_bytes_ = 0;
  bool overflowing_ = false;
  web::DeliveryStatus status_;

  std::jthread sending_;
  std::jthread sampling_;
};

}  // namespace weft::daemon
