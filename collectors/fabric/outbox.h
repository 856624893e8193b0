#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "wire/sender.h"

namespace weft::fabric {

/// Hands batches to a sender from a thread of its own, so that replies are not kept waiting while
/// they are encoded and written. At its end it hands over all that is left.
class Outbox {
 public:
  explicit Outbox(wire::Sender& sender);

  /// Waits only while an earlier sweep has not been started on, since sweeps are large.
  void post(std::vector<Record> batch);

 private:
  void run(const std::stop_token& stop);

  wire::Sender& sender_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::vector<Record>> batches_;
  std::jthread thread_;
};

}  // namespace weft::fabric
