#pragma once

#include <chrono>

#include "runtime/file_descriptor.h"

namespace weft {

/// Turns SIGINT and SIGTERM into something to wait for, and ignores SIGPIPE. Make it before
/// starting any thread. It blocks those signals, so a child process must unblock them.
class StopSignal {
 public:
  StopSignal();

  /// Readable, for good, once a signal has come.
  int fd() const { return signals_.get(); }
  bool raised() const { return wait_for({}); }
  /// True if a signal came before the time was up.
  bool wait_for(std::chrono::milliseconds timeout) const;
  void wait() const;

 private:
  FileDescriptor signals_;
};

}  // namespace weft
