#pragma once

#include <mutex>
#include <string>
#include <thread>

namespace weft::cli {

/// While it lives, and once a second has passed, a line on standard error says what is being done
/// and for how long. It shows only on a terminal, and is wiped at the end. Print nothing meanwhile.
class Progress {
 public:
  explicit Progress(std::string activity);

  /// Such as `sending 3 of 40 batches`.
  void set(std::string activity);

 private:
  void show(const std::stop_token& stop);

  std::mutex mutex_;
  std::string activity_;
  std::jthread shower_;
};

}  // namespace weft::cli
