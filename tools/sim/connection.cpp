#include "tools/sim/connection.h"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "runtime/log.h"

namespace weft::sim {
namespace {

constexpr std::size_t kMostUnread = 200'000;

bool send_greeting(int socket, Greeting greeting, int memory) {
  iovec bytes{&greeting, sizeof greeting};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof memory)> space{};
  const msghdr message{.msg_iov = &bytes,
                       .msg_iovlen = 1,
                       .msg_control = space.data(),
                       .msg_controllen = space.size()};
  cmsghdr* const attached = CMSG_FIRSTHDR(&message);
  attached->cmsg_len = CMSG_LEN(sizeof memory);
  attached->cmsg_level = SOL_SOCKET;
  attached->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(attached), &memory, sizeof memory);
  return sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
}

}  // namespace

Connection::Connection(FileDescriptor socket, const Greeting& greeting)
    : socket_(std::move(socket)) {
  const FileDescriptor memory{memfd_create("weft-sim", MFD_CLOEXEC)};
  if (memory && ftruncate(memory.get(), sizeof(Channel)) == 0) channel_ = map_channel(memory.get());
  closed_ = !channel_ || !send_greeting(fd(), greeting, memory.get());
}

void Connection::answer_bell() {
  char bell = 0;
  const auto size = recv(fd(), &bell, 1, MSG_DONTWAIT);
  closed_ = size == 0 || (size < 0 && errno != EAGAIN);
}

bool Connection::listen() {
  channel_->simulator_listens = true;
  return channel_->requests.front() == nullptr;
}

std::optional<Request> Connection::receive() {
  const Request* const front = channel_->requests.front();
  if (!front) return std::nullopt;
  const Request request = *front;
  channel_->requests.pop();
  return request;
}

void Connection::queue_reply(UserHeader header, std::span<const std::uint8_t> reply) {
  if (backlog_.size() >= kMostUnread) {
    if (dropped_++ == 0) {
      log::warning("a client leaves {} replies unread; dropping more", kMostUnread);
    }
    return;
  }
  header.length = static_cast<std::uint32_t>(sizeof header + reply.size());
  while (!reply.empty()) {
    ReplyPart* const vacancy = backlog_.empty() ? channel_->replies.vacancy() : nullptr;
    ReplyPart& part = vacancy ? *vacancy : backlog_.emplace_back();
    const std::size_t size = std::min(reply.size(), sizeof(Mad));
    part.header = header;
    std::memcpy(part.bytes.data(), reply.data(), size);
    if (vacancy) channel_->replies.push();
    reply = reply.subspan(size);
  }
}

void Connection::flush() {
  for (; !backlog_.empty() && channel_->replies.vacancy(); backlog_.pop_front()) {
    *channel_->replies.vacancy() = backlog_.front();
    channel_->replies.push();
  }
  if (channel_->replies.front() && !channel_->client_is_called.exchange(true)) {
    send(fd(), "!", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
  }
}

}  // namespace weft::sim
