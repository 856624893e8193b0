#pragma once

#include <infiniband/umad.h>

#include <array>
#include <chrono>
#include <cstdint>

#include "tools/sim/mad.h"

// What passes between weft-sim and its stand-in for libibumad. Each open port is one connection to
// a SOCK_SEQPACKET socket. Both sides come from one build, so plain structures will do.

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

/// A reply is a UserHeader and up to one Mad's worth of bytes. The rest of a longer one follows in
/// messages of at most this size.
inline constexpr std::size_t kContinuationBytes = 32768;

}  // namespace weft::sim
