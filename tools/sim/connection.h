#pragma once

#include <deque>
#include <optional>
#include <span>

#include "runtime/file_descriptor.h"
#include "tools/sim/protocol.h"

namespace weft::sim {

/// The simulator's end of one open port. It never blocks.
class Connection {
 public:
  /// If the client cannot be greeted, it is closed from the start.
  Connection(FileDescriptor socket, const Greeting& greeting);

  /// Call when fd() is readable.
  void answer_bell();
  /// Asks the client to make fd() readable with its next request. False if one waits already.
  bool listen();
  std::optional<Request> receive();
  void queue_reply(UserHeader header, std::span<const std::uint8_t> reply);
  /// Hands over as many replies as there is room for, and wakes the client.
  void flush();

  int fd() const { return socket_.get(); }
  bool has_backlog() const { return !backlog_.empty(); }
  bool closed() const { return closed_; }

 private:
  FileDescriptor socket_;
  MappedChannel channel_;
  std::deque<ReplyPart> backlog_;
  std::uint64_t dropped_ = 0;
  bool closed_ = false;
};

}  // namespace weft::sim
