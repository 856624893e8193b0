#pragma once

#include <atomic>
#include <chrono>
#include <string>
#include <thread>

#include "wire/http_client.h"

namespace weft::wire {

/// Asks weftd twice a second, from a thread of its own, whether a standby collector should sweep.
/// While weftd is away the last answer stands.
class Lease {
 public:
  /// Throws Failure if the settings cannot work.
  Lease(ServerAddress server, const std::string& fabric, const std::string& sender,
        std::chrono::milliseconds patience);

  bool held() const { return held_; }

 private:
  void run(const std::stop_token& stop);

  HttpClient client_;
  std::string path_;
  std::string body_;
  std::atomic<bool> held_ = false;
  std::jthread thread_;
};

}  // namespace weft::wire
