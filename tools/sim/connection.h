#pragma once

#include <deque>
#include <span>
#include <vector>

#include "runtime/file_descriptor.h"
#include "tools/sim/protocol.h"

namespace weft::sim {

/// The simulator's end of one open port. It never blocks, and moves many messages a system call.
class Connection {
 public:
  Connection(FileDescriptor socket, const Greeting& greeting);

  /// Fills the front of `requests` with those that wait, and returns that part.
  std::span<Request> receive(std::span<Request> requests);
  void queue_reply(UserHeader header, std::span<const std::uint8_t> reply);
  /// Sends as much as the socket takes.
  void flush();

  int fd() const { return socket_.get(); }
  bool has_backlog() const { return !outbox_.empty(); }
  bool closed() const { return closed_; }

 private:
  FileDescriptor socket_;
  std::deque<std::vector<std::uint8_t>> outbox_;
  std::uint64_t dropped_ = 0;
  bool closed_ = false;
};

}  // namespace weft::sim
