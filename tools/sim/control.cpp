#include "tools/sim/control.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cerrno>
#include <filesystem>
#include <sstream>

#include "runtime/failure.h"

// A call is one message of words that each end in a zero byte. The answer is kDone or a complaint.

namespace weft::sim {
namespace {

constexpr std::string_view kDone = "done";
constexpr std::size_t kLongestMessage = 65536;

/// Binds or connects a new socket. On failure it is empty, and errno says why.
FileDescriptor open_socket(const std::string& path, int flags, decltype(connect)& attach) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) {
    throw Failure("'" + path + "' cannot name a socket", "give --control a path of 1 to 107 bytes");
  }
  path.copy(address.sun_path, path.size());
  FileDescriptor opened{socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0)};
  // The file takes the socket's mode.
  if (opened && fchmod(opened.get(), S_IRUSR | S_IWUSR) == 0 &&
      attach(opened.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0) {
    return opened;
  }
  return {};
}

Fault parse_call(const std::string& message) {
  std::istringstream words{message};
  Fault fault;
  std::getline(words, fault.kind, '\0');
  for (std::string word; std::getline(words, word, '\0');) {
    const auto equals = word.find('=');
    if (equals == std::string::npos)
      throw Failure("'" + word + "' has no value", "write KEY=VALUE");
    const std::string key = word.substr(0, equals);
    if (!fault.keys.emplace(key, word.substr(equals + 1)).second) {
      throw Failure("'" + key + "' is given twice", "give it once");
    }
  }
  return fault;
}

}  // namespace

ControlSocket::ControlSocket(std::string path) : path_(std::move(path)) {
  // A simulator that was killed leaves its socket behind.
  std::error_code ignored;
  if (std::filesystem::is_socket(path_, ignored) && !open_socket(path_, SOCK_NONBLOCK, connect) &&
      errno == ECONNREFUSED) {
    unlink(path_.c_str());
  }
  listener_ = open_socket(path_, SOCK_NONBLOCK, bind);
  if (!listener_ || listen(listener_.get(), SOMAXCONN) != 0) {
    throw Failure("cannot listen at " + path_ + ": " + describe_errno(errno),
                  "give --control an unused path in a folder that you can write to");
  }
}

ControlSocket::~ControlSocket() { unlink(path_.c_str()); }

void ControlSocket::watch(std::vector<pollfd>& watched) const {
  watched.push_back({.fd = listener_.get(), .events = POLLIN});
  for (const auto& caller : callers_) watched.push_back({.fd = caller.get(), .events = POLLIN});
}

void ControlSocket::serve(const std::function<void(const Fault&)>& inject) {
  FileDescriptor accepted{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)};
  if (accepted) callers_.push_back(std::move(accepted));
  std::erase_if(callers_, [&](const FileDescriptor& caller) {
    std::string message(kLongestMessage, '\0');
    const auto size = recv(caller.get(), message.data(), message.size(), 0);
    if (size <= 0) return size == 0 || errno != EAGAIN;
    message.resize(static_cast<std::size_t>(size));
    std::string answer{kDone};
    try {
      inject(parse_call(message));
    } catch (const Failure& failure) {
      answer = failure.what();
    }
    send(caller.get(), answer.data(), answer.size(), MSG_NOSIGNAL);
    return true;
  });
}

void send_fault(const std::string& path, const std::vector<std::string>& words) {
  std::string message;
  for (const std::string& word : words) message += word + '\0';
  if (message.size() > kLongestMessage) {
    throw Failure("the fault is too long", "name nodes with a hostlist such as n[001-100]");
  }
  const FileDescriptor simulator = open_socket(path, 0, connect);
  if (!simulator) {
    throw Failure("no simulator listens at " + path + ": " + describe_errno(errno),
                  "start weft-sim run with the same --control");
  }
  std::string answer(kLongestMessage, '\0');
  const auto size = send(simulator.get(), message.data(), message.size(), MSG_NOSIGNAL) < 0
                        ? -1
                        : recv(simulator.get(), answer.data(), answer.size(), 0);
  if (size <= 0) throw Failure("the simulator ended without an answer", "see its output");
  answer.resize(static_cast<std::size_t>(size));
  if (answer != kDone) throw std::runtime_error(answer);
}

}  // namespace weft::sim
