#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/time.h"

namespace weft {

/// What a long-running sender says about itself: see docs/formats/sender-status.md.
struct SenderStatus {
  std::string program;  ///< This and the next two tell senders apart, across their restarts.
  std::string host;
  std::string spool;
  std::string version;
  std::uint64_t waiting_batches = 0;
  std::uint64_t waiting_bytes = 0;
  std::uint64_t limit_bytes = 0;
  Milliseconds longest_wait{};
  std::uint64_t dropped = 0;  ///< This and the next count batches since the program started.
  std::uint64_t damaged = 0;
  std::string disk_error;            ///< Why the spool cannot be written; empty if it can.
  std::optional<Milliseconds> skew;  ///< How far its host's clock is ahead of the server's.
  bool leaving = false;

  bool operator==(const SenderStatus&) const = default;
};

}  // namespace weft
