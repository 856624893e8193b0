#include "tools/sim/server.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace weft::sim {
namespace {

constexpr Elapsed kLongestNap = std::chrono::microseconds{250};

/// An abstract socket has no permissions of its own. Under root, a command may change its user.
bool is_welcome(int client) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (geteuid() == 0 || peer.uid == 0 || peer.uid == geteuid());
}

}  // namespace

Server::Server(const Fabric& fabric, CounterBank& counters, FaultSchedule& faults,
               ControlSocket* control, Timing timing, Clock::time_point epoch)
    : counters_(counters),
      faults_(faults),
      control_(control),
      exchange_(fabric, counters, timing),
      round_trip_(timing.round_trip),
      epoch_(epoch),
      local_ports_(fabric),
      listener_(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  // Bound without a name, a socket is given an unused one.
  sockaddr_un address{.sun_family = AF_UNIX};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (!listener_ || bind(listener_.get(), generic, sizeof address.sun_family) != 0 ||
      listen(listener_.get(), SOMAXCONN) != 0 ||
      getsockname(listener_.get(), generic, &size) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot listen on a Unix socket");
  }
  socket_name_.assign(address.sun_path + 1, size - offsetof(sockaddr_un, sun_path) - 1);
}

void Server::serve_until_readable(int fd) {
  prctl(PR_SET_TIMERSLACK, 1);  // By default, a sleep may last 50 us longer than was asked.
  std::vector<pollfd> watched;
  do {
    watched = {{.fd = fd, .events = POLLIN}, {.fd = listener_.get(), .events = POLLIN}};
    for (const auto& [id, client] : clients_) {
      watched.push_back({.fd = client.fd(), .events = POLLIN});
    }
    const std::size_t first_control = watched.size();
    if (control_) control_->watch(watched);
    const timespec sleep = prepare_to_sleep();
    if (ppoll(watched.data(), watched.size(), &sleep, nullptr) < 0 && errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot wait for requests");
    }
    faults_.advance_to(Clock::now() - epoch_);
    for (std::size_t i = 2; auto& [id, client] : clients_) {
      if (watched[i++].revents != 0) client.answer_bell();
    }
    read_requests();
    if (watched[1].revents != 0) accept_client();
    if (std::ranges::any_of(std::span{watched}.subspan(first_control), &pollfd::revents)) {
      control_->serve([&](const Fault& fault) { faults_.inject(fault, Clock::now() - epoch_); });
    }
    hand_over_replies();
  } while (watched[0].revents == 0);
}

timespec Server::prepare_to_sleep() {
  const Elapsed now = Clock::now() - epoch_;
  Elapsed sleep =
      std::min({exchange_.next_due().value_or(Elapsed::max()), faults_.next_due(), now + kStep}) -
      now;
  // A request that comes during a shorter sleep cannot fall due before its end.
  const bool is_long = sleep > std::min(round_trip_, kLongestNap);
  for (auto& [id, client] : clients_) {
    if (is_long && !client.listen()) sleep = {};
    if (client.has_backlog()) sleep = std::min(sleep, kLongestNap);
  }
  return {.tv_sec = 0, .tv_nsec = std::max(sleep, Elapsed{}).count()};
}

void Server::accept_client() {
  FileDescriptor socket{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)};
  if (!socket || !is_welcome(socket.get())) return;
  Connection client{std::move(socket), local_ports_.greeting()};
  if (!client.closed()) clients_.try_emplace(next_client_++, std::move(client));
}

void Server::read_requests() {
  for (auto& [id, client] : clients_) {
    for (unsigned count = 0; count < kRingSize; ++count) {
      const auto request = client.receive();
      if (!request) break;
      exchange_.submit(id, local_ports_.at(request->local_port), *request, request->sent - epoch_);
    }
    if (client.closed()) exchange_.forget(id);
  }
  std::erase_if(clients_, [](const auto& entry) { return entry.second.closed(); });
}

void Server::hand_over_replies() {
  const Elapsed now = Clock::now() - epoch_;
  // Also while nobody asks, so that no request waits for hours of traffic to be worked out.
  counters_.advance_to(now - round_trip_ / 2);
  exchange_.advance_to(now,
                       [this](ClientId id, UserHeader header, std::span<const std::uint8_t> reply) {
                         clients_.at(id).queue_reply(header, reply);
                       });
  for (auto& [id, client] : clients_) client.flush();
}

}  // namespace weft::sim
