#pragma once

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "collectors/segment/guest_descriptor.h"
#include "collectors/segment/layout.h"

namespace weft::segment {

/// Gives a segment to weft-node and holds the connection, whose end tells weft-node that the rank
/// has gone. Nothing here waits or raises a signal. For one thread at a time.
class Handover {
 public:
  /// Takes over the descriptor.
  void open(int segment, const char* socket_path) {
    segment_.adopt(segment);
    address_.sun_family = AF_UNIX;
    const std::size_t length = std::strlen(socket_path);
    if (length < sizeof address_.sun_path) std::memcpy(address_.sun_path, socket_path, length);
  }

  /// Connects if there is no connection, which finds a weft-node that started late or again.
  /// True if there is one afterwards.
  bool maintain() { return is_connected() || connect(); }

  void close() {
    socket_.close();
    segment_.close();
  }

 private:
  bool is_connected() {
    const int socket = socket_.get();
    if (socket < 0) return false;
    Signal answer{};
    ssize_t received = ::recv(socket, &answer, 1, MSG_DONTWAIT);
    if (received == 1) {
      taken_ = taken_ || answer == Signal::kTaken;
      received = ::recv(socket, &answer, 1, MSG_DONTWAIT);
    }
    return received > 0 || (received < 0 && errno == EAGAIN);
  }

  bool connect() {
    socket_.close();
    const int segment = segment_.get();
    if (segment < 0 || address_.sun_path[0] == '\0') return false;
    socket_.adopt(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    const int socket = socket_.get();
    if (::connect(socket, reinterpret_cast<const sockaddr*>(&address_), sizeof address_) == 0 &&
        send(socket, segment)) {
      return true;
    }
    socket_.close();
    return false;
  }

  bool send(int socket, int segment) const {
    Signal greeting = taken_ ? Signal::kResumed : Signal::kNew;
    iovec data{&greeting, 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof segment)> control{};
    const msghdr message{.msg_iov = &data,
                         .msg_iovlen = 1,
                         .msg_control = control.data(),
                         .msg_controllen = control.size()};
    cmsghdr* rights = CMSG_FIRSTHDR(&message);
    rights->cmsg_len = CMSG_LEN(sizeof segment);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(rights), &segment, sizeof segment);
    return ::sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL) == 1;
  }

  sockaddr_un address_{};
  GuestDescriptor segment_;
  GuestDescriptor socket_;
  bool taken_ = false;
};

}  // namespace weft::segment
