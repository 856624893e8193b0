#include "runtime/stop_signal.h"

#include <poll.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <system_error>

namespace weft {

StopSignal::StopSignal() {
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGINT);
  sigaddset(&stop, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  signals_ = FileDescriptor{::signalfd(-1, &stop, SFD_CLOEXEC)};
  if (!signals_) throw std::system_error(errno, std::generic_category(), "cannot catch signals");
}

bool StopSignal::wait_for(std::chrono::milliseconds timeout) const {
  pollfd watched{.fd = fd(), .events = POLLIN, .revents = 0};
  const auto ms = std::clamp<std::int64_t>(timeout.count(), 0, INT_MAX);
  return ::poll(&watched, 1, static_cast<int>(ms)) > 0;
}

void StopSignal::wait() const {
  while (!wait_for(std::chrono::hours{1})) {
  }
}

}  // namespace weft
