#include "collectors/fabric/umad_transport.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>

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

struct UmadTransport::Device {
  LocalPort port;
  int id;

  explicit Device(const LocalPort& local) : port(local), id(open_device(local)) {}
  ~Device() { umad_close_port(id); }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  int add_agent(MadClass mad_class) const {
    const int agent = umad_register(id, int(mad_class), 1, 0, nullptr);
    if (agent >= 0) return agent;
    throw Failure(fmt::format("{} does not carry {}", to_string(port),
                              mad_class == MadClass::kPerformance ? "counter requests" : "SMPs"),
                  "choose a physical function's port with --ca and --port");
  }
};

UmadTransport::UmadTransport(const Attachment& attachment, int partition_index)
    : smps_(std::make_shared<Device>(attachment.smps)),
      counters_(attachment.counters == attachment.smps
                    ? smps_
                    : std::make_shared<Device>(attachment.counters)),
      directed_agent_(smps_->add_agent(MadClass::kSubnetDirected)),
      by_lid_agent_(smps_->add_agent(MadClass::kSubnetByLid)),
      counter_agent_(counters_->add_agent(MadClass::kPerformance)),
      partition_index_(partition_index),
      outgoing_(umad_size() + sizeof(Mad)),  // The header's size is known once a port is open.
      incoming_(outgoing_.size()) {}

bool UmadTransport::send(const Address& to, const Mad& mad, Milliseconds timeout) {
  const MadClass mad_class{mad[offsetof(ib_mad_t, mgmt_class)]};
  const bool is_smp = mad_class != MadClass::kPerformance;
  const int smp_agent = mad_class == MadClass::kSubnetDirected ? directed_agent_ : by_lid_agent_;
  void* packet = outgoing_.data();
  std::memcpy(umad_get_mad(packet), mad.data(), mad.size());
  umad_set_addr(packet, to.lid, static_cast<int>(to.queue_pair), to.service_level,
                static_cast<int>(to.queue_key));
  umad_set_pkey(packet, is_smp ? 0 : partition_index_);
  return umad_send((is_smp ? smps_ : counters_)->id, is_smp ? smp_agent : counter_agent_, packet,
                   sizeof(Mad), static_cast<int>(timeout.count()), 0) == 0;
}

bool UmadTransport::receive(Arrival& arrival, Instant latest) {
  if (read(arrival)) return true;
  const Instant present = now();
  if (latest <= present) return false;
  return wait(std::min(std::chrono::ceil<Milliseconds>(latest - present), Milliseconds{1000})) &&
         read(arrival);
}

bool UmadTransport::wait(Milliseconds longest) const {
  const int timeout = static_cast<int>(longest.count());
  if (smps_ == counters_) return umad_poll(smps_->id, timeout) == 0;
  std::array<pollfd, 2> both{{{.fd = umad_get_fd(smps_->id), .events = POLLIN},
                              {.fd = umad_get_fd(counters_->id), .events = POLLIN}}};
  return ::poll(both.data(), both.size(), timeout) > 0;
}

bool UmadTransport::read(Arrival& arrival) {
  if (smps_ == counters_) return read(*smps_, arrival);
  smps_first_ = !smps_first_;
  return read(*(smps_first_ ? smps_ : counters_), arrival) ||
         read(*(smps_first_ ? counters_ : smps_), arrival);
}

bool UmadTransport::read(const Device& device, Arrival& arrival) {
  void* packet = incoming_.data();
  int length = sizeof(Mad);
  const int result = umad_recv(device.id, packet, &length, 0);
  if (result < 0) {
    if (result == -EAGAIN || result == -ETIMEDOUT || result == -EINTR) return false;
    throw Failure(fmt::format("lost {}: {}", to_string(device.port), describe_errno(-result)),
                  "check the adapter and its driver, then start again");
  }
  arrival.length = std::min(static_cast<std::size_t>(length), sizeof(Mad));
  arrival.timed_out = umad_status(packet) != 0;
  std::memcpy(arrival.mad.data(), umad_get_mad(packet), arrival.length);
  return true;
}

}  // namespace weft::fabric
