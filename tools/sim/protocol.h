#pragma once

#include <infiniband/umad.h>
#include <sys/mman.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>

#include "tools/sim/mad.h"
#include "tools/sim/ring.h"

// What passes between weft-sim and its stand-in for libibumad. Each open port is one connection to
// a SOCK_SEQPACKET socket, which brings a greeting and some shared memory. A system call for each
// datagram would cost more than all else, so they go through that memory, and the socket only wakes
// the other side. Both sides come from one build, so plain structures will do.

namespace weft::sim {

/// The environment variable that holds the socket's name, in the abstract namespace.
inline constexpr const char* kSocketVariable = "WEFT_SIM_SOCKET";

/// What sysfs would say of one port of the host's adapters.
struct LocalPort {
  std::array<char, UMAD_CA_NAME_LEN> adapter{};
  std::uint64_t node_guid = 0;
  std::uint64_t system_guid = 0;
  std::uint64_t port_guid = 0;
  std::uint32_t capability_mask = 0;
  std::uint32_t gigabits = 10;
  std::uint16_t device_id = 0;
  std::uint16_t lid = 0;
  std::uint16_t manager_lid = 0;
  std::uint8_t lmc = 0;
  std::uint8_t number = 0;
  std::uint8_t state = 1;  ///< As in PortInfo: 1 is down and 4 is active.
};

inline constexpr std::size_t kMostLocalPorts = UMAD_MAX_DEVICES;

/// The first message on each connection. An adapter's ports are together, from port 1 on.
struct Greeting {
  std::uint64_t subnet_prefix = 0;
  std::array<std::uint16_t, 2> partitions{};
  std::uint8_t partition_count = 0;
  std::uint8_t port_count = 0;
  std::uint8_t default_port = 0;
  std::array<LocalPort, kMostLocalPorts> ports{};
};

/// ib_user_mad_t without its empty array, so that it can be a member.
struct UserHeader {
  std::uint32_t agent = 0;
  std::uint32_t status = 0;
  std::uint32_t timeout_ms = 0;
  std::uint32_t retries = 0;
  std::uint32_t length = 0;  ///< Of a reply, with this header.
  ib_mad_addr_t address{};
};
static_assert(sizeof(UserHeader) == sizeof(ib_user_mad_t));

struct Request {
  /// Stamped by the client, so that the simulator's waking is not added to the round trip.
  std::chrono::steady_clock::time_point sent;
  std::uint8_t local_port = 0;  ///< Its position in the greeting.
  UserHeader header;
  Mad mad{};
};

/// A long reply takes several in a row.
struct ReplyPart {
  UserHeader header;
  Mad bytes;
};

inline constexpr std::uint32_t kRingSize = 512;

/// The shared memory. It starts out as zeros.
struct Channel {
  Ring<Request, kRingSize> requests;
  Ring<ReplyPart, kRingSize> replies;
  /// The client that clears this sends a byte.
  alignas(64) std::atomic<bool> simulator_listens;
  /// The simulator sends a byte when it sets this, and the client takes one when it clears it.
  alignas(64) std::atomic<bool> client_is_called;
};

struct Unmap {
  void operator()(Channel* channel) const { munmap(channel, sizeof(Channel)); }
};

using MappedChannel = std::unique_ptr<Channel, Unmap>;

/// Null on failure.
inline MappedChannel map_channel(int fd) {
  void* const memory = mmap(nullptr, sizeof(Channel), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  return MappedChannel{memory == MAP_FAILED ? nullptr : static_cast<Channel*>(memory)};
}

}  // namespace weft::sim
