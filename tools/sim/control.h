#pragma once

#include <poll.h>

#include <functional>
#include <string>
#include <vector>

#include "runtime/file_descriptor.h"
#include "tools/sim/fault.h"

namespace weft::sim {

/// The command that runs on the fabric finds the control socket's path here.
inline constexpr const char* kControlVariable = "WEFT_SIM_CONTROL";

/// A Unix socket, for its owner alone, that takes faults from `weft-sim inject`. It never blocks.
class ControlSocket {
 public:
  /// Throws Failure.
  explicit ControlSocket(std::string path);
  ControlSocket(const ControlSocket&) = delete;
  ControlSocket& operator=(const ControlSocket&) = delete;
  ~ControlSocket();

  /// Appends what must be watched to know when to call serve().
  void watch(std::vector<pollfd>& watched) const;
  /// Answers each caller once `inject` has returned, or with the Failure that it threw.
  void serve(const std::function<void(const Fault&)>& inject);

 private:
  std::string path_;
  FileDescriptor listener_;
  std::vector<FileDescriptor> callers_;
};

/// Sends a kind and its KEY=VALUE words, and returns when the fault has taken effect. Throws.
void send_fault(const std::string& path, const std::vector<std::string>& words);

}  // namespace weft::sim
