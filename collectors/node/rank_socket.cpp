#include "collectors/node/rank_socket.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <vector>

#include "collectors/node/mapped_segment.h"
#include "runtime/failure.h"

namespace weft::node {
namespace {

namespace fs = std::filesystem;

FileDescriptor unix_socket() {
  return FileDescriptor{::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
}

void remove_if_stale(const fs::path& path, const sockaddr_un& address) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(path, ignored);
  if (!fs::exists(status)) return;
  if (!fs::is_socket(status)) {
    throw Failure(path.string() + " exists and is not a socket", "give --socket another path");
  }
  const FileDescriptor probe = unix_socket();
  if (::connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ||
      errno != ECONNREFUSED) {
    throw Failure(fmt::format("the socket {} is in use", path.string()),
                  "stop the weft-node that listens there, or give --socket another path");
  }
  fs::remove(path, ignored);
}

}  // namespace

RankSocket::RankSocket(fs::path path) : path_(std::move(path)), listener_(unix_socket()) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t longest = sizeof address.sun_path - 1;
  if (path_.empty() || path_.native().size() > longest) {
    throw Failure(fmt::format("the socket's path has {} bytes", path_.native().size()),
                  fmt::format("give --socket a path of 1 to {}", longest));
  }
  path_.native().copy(address.sun_path, longest);
  remove_if_stale(path_, address);

  // Every user must be able to reach the socket, whatever mask the service was given.
  const mode_t mask = ::umask(022);
  std::error_code error;
  if (path_.has_parent_path()) fs::create_directories(path_.parent_path(), error);
  ::umask(0111);
  const int bound = ::bind(fd(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
  ::umask(mask);
  if (bound != 0 || ::listen(fd(), SOMAXCONN) != 0) {
    throw Failure(fmt::format("cannot listen on {}: {}", path_.string(),
                              error ? error.message() : describe_errno(errno)),
                  "give --socket a path that this user can create");
  }
}

RankSocket::~RankSocket() { ::unlink(path_.c_str()); }

std::optional<RankSocket::Caller> RankSocket::accept() const {
  FileDescriptor socket{::accept4(fd(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)};
  ucred peer{};
  socklen_t size = sizeof peer;
  if (!socket || ::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return {};
  return Caller{std::move(socket), peer.uid, peer.pid};
}

std::optional<Greeting> read_greeting(int socket) {
  segment::Signal signal{};
  iovec data{&signal, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &data,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  if (::recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) <= 0) return {};

  // The buffer's padding has room for a second descriptor, which must be closed too.
  std::vector<FileDescriptor> files;
  if (cmsghdr* rights = CMSG_FIRSTHDR(&message); rights && rights->cmsg_type == SCM_RIGHTS) {
    for (std::size_t at = 0; CMSG_LEN(at + sizeof(int)) <= rights->cmsg_len; at += sizeof(int)) {
      int file = -1;
      std::memcpy(&file, CMSG_DATA(rights) + at, sizeof file);
      files.emplace_back(file);
    }
  }
  const bool resumed = signal == segment::Signal::kResumed;
  if (files.size() != 1 || (!resumed && signal != segment::Signal::kNew)) {
    throw BadSegment("what came is not an agent's greeting");
  }
  return Greeting{std::move(files[0]), resumed};
}

void acknowledge(int socket) {
  const auto answer = segment::Signal::kTaken;
  ::send(socket, &answer, 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

}  // namespace weft::node
