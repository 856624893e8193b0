#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "runtime/file_descriptor.h"

namespace weft::node {

/// The Unix socket that any user's ranks may connect to. Nothing here waits.
class RankSocket {
 public:
  struct Caller {
    FileDescriptor socket;
    std::uint32_t uid;  ///< From the kernel, as is the pid.
    pid_t pid;
  };

  /// Replaces a socket that nobody listens on. Throws Failure.
  explicit RankSocket(std::filesystem::path path);
  RankSocket(const RankSocket&) = delete;
  RankSocket& operator=(const RankSocket&) = delete;
  ~RankSocket();

  int fd() const { return listener_.get(); }
  /// Empty, with errno set, if nobody is waiting or there is no descriptor to spare.
  std::optional<Caller> accept() const;

 private:
  std::filesystem::path path_;
  FileDescriptor listener_;
};

struct Greeting {
  FileDescriptor segment;
  bool resumed;
};

/// Call it once the socket is readable. Empty if the caller hung up without a word. Throws
/// BadSegment if it sent anything but a greeting.
std::optional<Greeting> read_greeting(int socket);

/// Tells the rank that its totals are being reported.
void acknowledge(int socket);

}  // namespace weft::node
