#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "runtime/file_descriptor.h"

namespace weft {

/// Tells systemd that the program is ready, on being made, and then that it still works. Outside a
/// unit of Type=notify it does nothing. For one thread.
class Watchdog {
 public:
  Watchdog();

  /// Call it from the loop whose stalling should end the program, as often as is convenient.
  void feed();

 private:
  void notify(std::string_view state) const;

  std::string address_;
  FileDescriptor socket_;
  std::chrono::microseconds pause_{};  ///< Zero if no one is watching.
  std::chrono::steady_clock::time_point due_;
};

}  // namespace weft
