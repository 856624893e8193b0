#pragma once

#include <cerrno>
#include <optional>

#include "runtime/file_descriptor.h"
#include "tools/sim/protocol.h"

namespace weft::sim {

/// Reports an error as libibumad does.
inline int fail(int error) {
  errno = error;
  return -error;
}

/// A client's end of a connection to the simulator. For one thread at a time.
class ClientPort {
 public:
  /// Empty if no simulator answers.
  static std::optional<ClientPort> connect_to_simulator(Greeting& greeting);

  /// Readable while a reply waits, once the simulator has gone, and now and then for nothing.
  int fd() const { return socket_.get(); }
  /// False if the simulator has gone.
  bool submit(const Request& request);
  bool has_reply();
  /// Like a read of the MAD device, which does not block: the agent, or a negative error.
  int read(char* buffer, int& length);

 private:
  ClientPort(FileDescriptor socket, MappedChannel channel)
      : socket_(std::move(socket)), channel_(std::move(channel)) {}

  bool is_cut_off() const;
  /// Makes fd() unreadable, unless a reply waits.
  void silence_bell();

  FileDescriptor socket_;
  MappedChannel channel_;
};

}  // namespace weft::sim
