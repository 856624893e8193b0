#include "runtime/watchdog.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>
#include <cstdlib>

// The protocol is one datagram for each message, which is not worth a dependency on libsystemd.

namespace weft {

Watchdog::Watchdog() {
  const char* address = std::getenv("NOTIFY_SOCKET");
  if (address == nullptr) return;
  address_ = address;
  if (address_.starts_with('@')) address_[0] = '\0';
  socket_ = FileDescriptor{::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  if (const char* limit = std::getenv("WATCHDOG_USEC")) {
    pause_ = std::chrono::microseconds{std::strtoll(limit, nullptr, 10) / 4};
  }
  notify("READY=1");
}

void Watchdog::feed() {
  const auto moment = std::chrono::steady_clock::now();
  if (pause_.count() <= 0 || moment < due_) return;
  due_ = moment + pause_;
  notify("WATCHDOG=1");
}

void Watchdog::notify(std::string_view state) const {
  sockaddr_un to{.sun_family = AF_UNIX};
  const std::size_t length = address_.copy(to.sun_path, sizeof to.sun_path);
  ::sendto(socket_.get(), state.data(), state.size(), 0, reinterpret_cast<const sockaddr*>(&to),
           offsetof(sockaddr_un, sun_path) + length);
}

}  // namespace weft
