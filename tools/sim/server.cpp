#include "tools/sim/server.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "tools/sim/subnet_agent.h"

namespace weft::sim {
namespace {

Greeting greeting_for(const Fabric& fabric) {
  const Node& node = fabric.node(fabric.local().node);
  Greeting greeting{.node_guid = node.guid.value,
                    .system_guid = node.system_guid.value,
                    .port_guid = node.guid.value,
                    .subnet_prefix = kSubnetPrefix,
                    .capability_mask = capability_mask(fabric, fabric.local()),
                    .device_id = node.device_id,
                    .port = fabric.local().port,
                    .port_count = std::max(node.port_count, fabric.local().port)};
  if (const Port* const port = fabric.addressed_port(fabric.local())) {
    // The kernel gives the signalling rate up to FDR, and the data rate after it.
    constexpr std::array kLaneGigabits{0.0, 2.5, 5.0, 10.0, 10.0, 14.0, 25.0, 50.0, 100.0, 200.0};
    greeting.port_guid = port->guid.value;
    greeting.lid = port->lid;
    greeting.lmc = port->lmc;
    greeting.gigabits = static_cast<std::uint32_t>(
        kLaneGigabits.at(static_cast<std::size_t>(port->rate.speed)) * port->rate.lanes);
  }
  return greeting;
}

/// An abstract socket has no permissions of its own. Under root, a command may change its user.
bool is_welcome(int client) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (geteuid() == 0 || peer.uid == 0 || peer.uid == geteuid());
}

}  // namespace

Server::Server(const Fabric& fabric, Traffic& traffic, Timing timing, Clock::time_point epoch)
    : traffic_(traffic),
      exchange_(fabric, traffic, timing),
      round_trip_(timing.round_trip),
      epoch_(epoch),
      greeting_(greeting_for(fabric)),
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
  std::vector<ClientId> ids;
  do {
    watched = {{.fd = fd, .events = POLLIN}, {.fd = listener_.get(), .events = POLLIN}};
    ids.clear();
    for (const auto& [id, client] : clients_) {
      const short events = client.has_backlog() ? POLLIN | POLLOUT : POLLIN;
      watched.push_back({.fd = client.fd(), .events = events});
      ids.push_back(id);
    }
    const timespec sleep = time_to_sleep();
    if (ppoll(watched.data(), watched.size(), &sleep, nullptr) < 0 && errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot wait for requests");
    }
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if ((watched[i + 2].revents & ~POLLOUT) != 0) read_requests(ids[i]);
    }
    if (watched[1].revents != 0) accept_client();
    hand_over_replies();
  } while (watched[0].revents == 0);
}

timespec Server::time_to_sleep() const {
  const Elapsed now = Clock::now() - epoch_;
  const Elapsed wake = std::min(exchange_.next_due().value_or(Elapsed::max()), now + kStep);
  return {.tv_sec = 0, .tv_nsec = std::max(wake - now, Elapsed{}).count()};
}

void Server::accept_client() {
  FileDescriptor socket{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)};
  if (socket && is_welcome(socket.get())) {
    clients_.try_emplace(next_client_++, std::move(socket), greeting_);
  }
}

void Server::read_requests(ClientId id) {
  Connection& client = clients_.at(id);
  for (const Request& request : client.receive(inbox_)) {
    exchange_.submit(id, request, request.sent - epoch_);
  }
  if (client.closed()) {
    exchange_.forget(id);
    clients_.erase(id);
  }
}

void Server::hand_over_replies() {
  const Elapsed now = Clock::now() - epoch_;
  // Also while nobody asks, so that no request waits for hours of traffic to be worked out.
  traffic_.advance_to(now - round_trip_ / 2);
  exchange_.advance_to(now,
                       [this](ClientId id, UserHeader header, std::span<const std::uint8_t> reply) {
                         clients_.at(id).queue_reply(header, reply);
                       });
  for (auto& [id, client] : clients_) client.flush();
}

}  // namespace weft::sim
