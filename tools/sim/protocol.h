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

/// The first message on each connection: what sysfs would say of the adapter.
struct Greeting {
  std::uint64_t node_guid = 0;
  std::uint64_t system_guid = 0;
  std::uint64_t port_guid = 0;
  std::uint64_t subnet_prefix = 0;
  std::uint32_t capability_mask = 0;
  std::uint32_t gigabits = 0;
  std::uint16_t device_id = 0;
  std::uint16_t lid = 0;  ///< 0 if the port is down.
  std::uint8_t lmc = 0;
  std::uint8_t port = 0;
  std::uint8_t port_count = 0;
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
  UserHeader header;
  Mad mad{};
};

/// A reply is a UserHeader and up to one Mad's worth of bytes. The rest of a longer one follows in
/// messages of at most this size.
inline constexpr std::size_t kContinuationBytes = 32768;

}  // namespace weft::sim
