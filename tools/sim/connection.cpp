#include "tools/sim/connection.h"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "runtime/log.h"

namespace weft::sim {
namespace {

constexpr std::size_t kBatch = 64;
constexpr std::size_t kMostUnread = 200'000;

/// The arguments of sendmmsg and recvmmsg.
class Batch {
 public:
  void add(void* bytes, std::size_t size) {
    buffers_[count_] = {bytes, size};
    messages_[count_] = {.msg_hdr = {.msg_iov = &buffers_[count_], .msg_iovlen = 1}};
    ++count_;
  }

  int send(int fd) { return sendmmsg(fd, messages_.data(), count_, MSG_DONTWAIT | MSG_NOSIGNAL); }
  int receive(int fd) { return recvmmsg(fd, messages_.data(), count_, MSG_DONTWAIT, nullptr); }
  std::size_t size_of(std::size_t message) const { return messages_[message].msg_len; }

 private:
  std::array<iovec, kBatch> buffers_;
  std::array<mmsghdr, kBatch> messages_;
  unsigned count_ = 0;
};

}  // namespace

Connection::Connection(FileDescriptor socket, const Greeting& greeting)
    : socket_(std::move(socket)) {
  std::memcpy(outbox_.emplace_back(sizeof greeting).data(), &greeting, sizeof greeting);
}

std::span<Request> Connection::receive(std::span<Request> requests) {
  Batch batch;
  for (Request& request : requests.first(std::min(requests.size(), kBatch))) {
    batch.add(&request, sizeof request);
  }
  const int received = batch.receive(fd());
  if (received < 0) {
    closed_ = errno != EAGAIN;
    return {};
  }
  std::size_t whole = 0;
  while (whole < static_cast<std::size_t>(received) && batch.size_of(whole) == sizeof(Request)) {
    ++whole;
  }
  closed_ = whole < static_cast<std::size_t>(received);  // The end reads as an empty message.
  return requests.first(whole);
}

void Connection::queue_reply(UserHeader header, std::span<const std::uint8_t> reply) {
  if (outbox_.size() >= kMostUnread) {
    if (dropped_++ == 0)
      log::warning("a client leaves {} replies unread; dropping more", kMostUnread);
    return;
  }
  header.length = static_cast<std::uint32_t>(sizeof header + reply.size());
  std::size_t size = std::min(reply.size(), sizeof(Mad));
  auto& start = outbox_.emplace_back(sizeof header + size);
  std::memcpy(start.data(), &header, sizeof header);
  std::memcpy(start.data() + sizeof header, reply.data(), size);
  while (!(reply = reply.subspan(size)).empty()) {
    size = std::min(reply.size(), kContinuationBytes);
    outbox_.emplace_back(reply.data(), reply.data() + size);
  }
}

void Connection::flush() {
  while (!outbox_.empty()) {
    Batch batch;
    for (std::size_t i = 0; i < std::min(outbox_.size(), kBatch); ++i) {
      batch.add(outbox_[i].data(), outbox_[i].size());
    }
    const int sent = batch.send(fd());
    if (sent <= 0) return;  // If the client has gone, the next receive says so.
    outbox_.erase(outbox_.begin(), outbox_.begin() + sent);
  }
}

}  // namespace weft::sim
