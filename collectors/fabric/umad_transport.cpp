#include "collectors/fabric/umad_transport.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "collectors/fabric/ib_headers.h"
#include "runtime/failure.h"
#include "runtime/file_descriptor.h"

namespace weft::fabric {
namespace {

/// While it lives, libibumad's own warnings cannot get in front of our one line.
class MutedStandardError {
 public:
  MutedStandardError() {
    const FileDescriptor null{::open("/dev/null", O_WRONLY | O_CLOEXEC)};
    if (saved_ && null) ::dup2(null.get(), STDERR_FILENO);
  }
  ~MutedStandardError() {
    if (saved_) ::dup2(saved_.get(), STDERR_FILENO);
  }

 private:
  FileDescriptor saved_{::dup(STDERR_FILENO)};
};

int open_device(const LocalPort& port) {
  const MutedStandardError muted;
  const int device = umad_open_port(port.adapter.c_str(), port.number);
  const int reason = errno;  // The result is -EIO, whatever open() said.
  if (device >= 0) return device;

  const std::string name = to_string(port);
  if (device == -EOPNOTSUPP || device == -EINVAL) {
    throw Failure(name + " has no MAD device", "load the kernel module with `modprobe ib_umad`");
  }
  if (reason == EACCES || reason == EPERM) {
    throw Failure("no permission to open the MAD device of " + name,
                  "run as root, or give this user read and write access to /dev/infiniband/umad*");
  }
  throw Failure(fmt::format("cannot open the MAD device of {}: {}", name, describe_errno(reason)),
                "check /dev/infiniband/umad*, and pass that folder in if this is a container");
}

}  // namespace

UmadTransport::UmadTransport(LocalPort port)
    : port_(std::move(port)),
      device_(open_device(port_)),
      outgoing_(umad_size() + sizeof(Mad)),  // The header's size is known once a port is open.
      incoming_(outgoing_.size()) {
  for (const auto mad_class :
       {MadClass::kSubnetDirected, MadClass::kSubnetByLid, MadClass::kPerformance}) {
    const int agent = umad_register(device_, int(mad_class), 1, 0, nullptr);
    if (agent < 0) {
      umad_close_port(device_);
      throw Failure(fmt::format("{} does not carry {}", to_string(port_),
                                mad_class == MadClass::kPerformance ? "counter requests" : "SMPs"),
                    "choose a physical function's port with --ca and --port");
    }
    agents_[mad_class] = agent;
  }
}

UmadTransport::~UmadTransport() { umad_close_port(device_); }

bool UmadTransport::send(const Address& to, const Mad& mad, Milliseconds timeout) {
  void* packet = outgoing_.data();
  std::memcpy(umad_get_mad(packet), mad.data(), mad.size());
  umad_set_addr(packet, to.lid, static_cast<int>(to.queue_pair), to.service_level,
                static_cast<int>(to.queue_key));
  const int agent = agents_.at(MadClass{mad[offsetof(ib_mad_t, mgmt_class)]});
  return umad_send(device_, agent, packet, sizeof(Mad), static_cast<int>(timeout.count()), 0) == 0;
}

bool UmadTransport::receive(Arrival& arrival, Instant latest) {
  if (read(arrival)) return true;
  const Instant present = now();
  if (latest <= present) return false;
  const auto wait = std::min(std::chrono::ceil<Milliseconds>(latest - present), Milliseconds{1000});
  return umad_poll(device_, static_cast<int>(wait.count())) == 0 && read(arrival);
}

bool UmadTransport::read(Arrival& arrival) {
  void* packet = incoming_.data();
  int length = sizeof(Mad);
  const int result = umad_recv(device_, packet, &length, 0);
  if (result < 0) {
    if (result == -EAGAIN || result == -ETIMEDOUT || result == -EINTR) return false;
    throw Failure(fmt::format("lost {}: {}", to_string(port_), describe_errno(-result)),
                  "check the adapter and its driver, then start again");
  }
  arrival.length = std::min(static_cast<std::size_t>(length), sizeof(Mad));
  arrival.timed_out = umad_status(packet) != 0;
  std::memcpy(arrival.mad.data(), umad_get_mad(packet), arrival.length);
  return true;
}

}  // namespace weft::fabric
