#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/records.h"

// Small made-up values for the unit tests.

namespace weft::samples {

/// Seconds after the start of a made-up day.
inline Time at(double seconds) {
  return from_unix_ms(1'800'057'600'000) + std::chrono::round<Milliseconds>(Seconds{seconds});
}

inline constexpr Guid kLeft{0x10};
inline constexpr Guid kRight{0xfc00000000000020};
inline constexpr Guid kA{0xa};
inline constexpr Guid kB{0xb};
inline constexpr Guid kC{0xc};
inline constexpr Guid kC2{0xd};

/// EDR links of 12.5 GB/s. A node's LID is the low byte of its GUID.
///
///     left  1: a    2: b    3: right    4: c's second adapter
///     right 1: c            3: left
inline std::vector<Node> two_switch_nodes() {
  std::vector<Node> nodes{
      {.guid = kLeft,
       .kind = NodeKind::kSwitch,
       .description = "left",
       .port_count = 8,
       .tick = 31},
      {.guid = kRight, .kind = NodeKind::kSwitch, .description = "right", .port_count = 8},
      {.guid = kA, .description = "a mlx5_0", .port_count = 1},
      {.guid = kB, .description = "b HCA-1", .port_count = 1},
      {.guid = kC, .description = "c mlx5_0", .port_count = 1},
      {.guid = kC2, .description = "c mlx5_1", .port_count = 1}};
  const auto cable = [&](PortId one, PortId other) {
    for (Node& node : nodes) {
      if (node.guid != one.guid && node.guid != other.guid) continue;
      const bool is_one = node.guid == one.guid;
      node.ports.push_back({.number = is_one ? one.port : other.port,
                            .guid = node.guid,
                            .lid = static_cast<Lid>(node.guid.value & 0xff),
                            .rate = {4, LinkSpeed::kEdr},
                            .peer = is_one ? other : one,
                            .possible = {4, LinkSpeed::kEdr}});
    }
  };
  cable({kLeft, 1}, {kA, 1});
  cable({kLeft, 2}, {kB, 1});
  cable({kLeft, 3}, {kRight, 3});
  cable({kLeft, 4}, {kC2, 1});
  cable({kRight, 1}, {kC, 1});
  return nodes;
}

inline std::shared_ptr<const Topology> two_switches() {
  return std::make_shared<const Topology>(two_switch_nodes());
}

inline SharedTable table(Guid guid, std::initializer_list<std::pair<Lid, PortNumber>> entries) {
  ForwardingTable made{guid, std::vector<PortNumber>(0x21, kNoRoute)};
  for (const auto& [lid, port] : entries) made.ports.at(lid) = port;
  return std::make_shared<const ForwardingTable>(made);
}

inline Routes two_switch_routes() {
  return {{kLeft, table(kLeft, {{0xa, 1}, {0xb, 2}, {0xc, 3}, {0xd, 4}, {0x10, 0}, {0x20, 3}})},
          {kRight, table(kRight, {{0xa, 3}, {0xb, 3}, {0xc, 1}, {0xd, 3}, {0x10, 3}, {0x20, 0}})}};
}

inline PortSample sample(PortId port, double seconds, std::uint64_t bytes, std::uint64_t wait = 0) {
  PortSample made{.port = port, .at = at(seconds)};
  made.set(Counter::kXmitData, bytes / 4);
  made.set(Counter::kXmitWait, wait, 32);
  return made;
}

/// One rank, which sent `bytes` to the rank `peer`.
inline NodeReport report(const std::string& job, const std::string& host, Rank rank, double from,
                         double to, Rank peer = 0, std::uint64_t bytes = 0) {
  NodeReport made{.job = {.id = job}, .host = host, .world_size = 2, .period = {at(from), at(to)}};
  made.ranks.push_back({.rank = rank});
  if (bytes > 0) made.ranks[0].peers.push_back({.peer = peer, .bytes = bytes, .messages = 1});
  return made;
}

/// Every field has a value of its own.
inline NodeReport full_report() {
  return {.job = {"lab", "42", 1},
          .step = "7",
          .host = "a",
          .uid = 0,
          .user = "ada",
          .program = "lmp",
          .library = "Open MPI v4.1.4",
          .world_size = 8,
          .period = {at(1), at(3.5)},
          .simulated = true,
          .ranks = {{.rank = 5,
                     .state = RankState::kLost,
                     .calls = {{"MPI_Send",
                                3,
                                1ULL << 63,
                                std::chrono::nanoseconds{999},
                                {{4, 2, 17, std::chrono::nanoseconds{55}}}}},
                     .peers = {{6, TrafficKind::kRma, Basis::kModelled, 300, 2, 2, true}},
                     .collectives = {{{{7, 4, -2}}, Collective::kScan, 1, 9, 72, true}},
                     .variables = {{"queue", 0.5, 12, true}},
                     .elapsed = std::chrono::seconds{2},
                     .has_gaps = true}},
          .controls = {{"btl", "self,tcp", "file"}},
          .imported = true};
}

}  // namespace weft::samples
