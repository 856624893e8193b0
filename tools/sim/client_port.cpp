#include "tools/sim/client_port.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace weft::sim {
namespace {

/// Returns the shared memory that comes with it.
FileDescriptor receive_greeting(int socket, Greeting& greeting) {
  int memory = -1;
  iovec bytes{&greeting, sizeof greeting};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof memory)> space{};
  msghdr message{.msg_iov = &bytes,
                 .msg_iovlen = 1,
                 .msg_control = space.data(),
                 .msg_controllen = space.size()};
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC)) != sizeof greeting) return {};
  if (const cmsghdr* const attached = CMSG_FIRSTHDR(&message)) {
    std::memcpy(&memory, CMSG_DATA(attached), sizeof memory);
  }
  return FileDescriptor{memory};
}

}  // namespace

std::optional<ClientPort> ClientPort::connect_to_simulator(Greeting& greeting) {
  const char* const name = std::getenv(kSocketVariable);
  if (!name) return std::nullopt;
  sockaddr_un address{.sun_family = AF_UNIX};
  const auto length =
      std::string_view{name}.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  FileDescriptor opened{socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0)};
  if (TEMP_FAILURE_RETRY(connect(opened.get(), reinterpret_cast<sockaddr*>(&address), size)) != 0) {
    return std::nullopt;
  }
  MappedChannel channel = map_channel(receive_greeting(opened.get(), greeting).get());
  if (!channel) return std::nullopt;
  return ClientPort{std::move(opened), std::move(channel)};
}

bool ClientPort::submit(const Request& request) {
  while (!channel_->requests.vacancy()) {
    if (is_cut_off()) return false;
    usleep(50);
  }
  *channel_->requests.vacancy() = request;
  channel_->requests.push();
  if (!channel_->simulator_listens || !channel_->simulator_listens.exchange(false)) return true;
  return TEMP_FAILURE_RETRY(send(fd(), "!", 1, MSG_NOSIGNAL)) == 1;
}

bool ClientPort::is_cut_off() const {
  pollfd watched{.fd = fd()};
  return poll(&watched, 1, 0) == 1;
}

void ClientPort::silence_bell() {
  if (channel_->replies.front() || !channel_->client_is_called.exchange(false)) return;
  // A reply may have come meanwhile. The byte stays for it, unless the simulator sends another.
  if (channel_->replies.front() && !channel_->client_is_called.exchange(true)) return;
  char bell = 0;
  TEMP_FAILURE_RETRY(recv(fd(), &bell, 1, 0));
}

bool ClientPort::has_reply() {
  silence_bell();
  return channel_->replies.front() != nullptr;
}

int ClientPort::read(char* buffer, int& length) {
  if (!has_reply()) return fail(is_cut_off() ? EIO : EAGAIN);
  const ReplyPart& first = *channel_->replies.front();
  const UserHeader header = first.header;
  const std::size_t room = static_cast<std::size_t>(std::max(length, 0));
  const std::size_t size = header.length - sizeof header;
  if (room < std::min(size, sizeof(Mad))) return fail(EINVAL);
  length = static_cast<int>(size);
  if (room < size) {
    std::memcpy(buffer, &first, sizeof first);
    return fail(ENOSPC);
  }
  std::memcpy(buffer, &header, sizeof header);
  for (std::size_t copied = 0; copied < size; copied += sizeof(Mad)) {
    while (!channel_->replies.front()) {
      if (is_cut_off()) return fail(EIO);
      usleep(50);
    }
    std::memcpy(buffer + sizeof header + copied, channel_->replies.front()->bytes.data(),
                std::min(size - copied, sizeof(Mad)));
    channel_->replies.pop();
  }
  silence_bell();
  return static_cast<int>(header.agent);
}

}  // namespace weft::sim
