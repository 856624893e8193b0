#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

#include "model/node_report.h"

namespace weft {

/// kCompletion: the starts, waits and tests of requests of any kind. kManagement: making and
/// freeing communicators and windows, and whatever else has no other place.
enum class CallCategory : std::uint8_t {
  kPointToPoint,
  kCollective,
  kRma,
  kIo,
  kCompletion,
  kManagement
};
std::string_view to_string(CallCategory category);

/// kNonBlocking begins work that a kWaiting call later waits or tests for.
enum class CallMode : std::uint8_t { kBlocking, kNonBlocking, kWaiting };
std::string_view to_string(CallMode mode);

struct CallKind {
  CallCategory category = CallCategory::kManagement;
  CallMode mode = CallMode::kBlocking;
  bool receives = false;  ///< Its bytes are those of a message that another call sent.

  bool operator==(const CallKind&) const = default;
};

/// For a name like `MPI_Send`.
CallKind classify(std::string_view function);

/// The headline figures of a rank, or the sum of several.
struct MpiLoad {
  std::chrono::duration<double> elapsed{};  ///< 0 if unknown.
  std::chrono::duration<double> in_mpi{};
  std::uint64_t calls = 0;
  std::uint64_t p2p_bytes = 0;         ///< Sent.
  std::uint64_t collective_bytes = 0;  ///< The calls' payloads, not what an algorithm made of them.
  std::uint64_t rma_bytes = 0;         ///< Put and fetched.
  std::uint64_t io_bytes = 0;          ///< Read and written.

  std::uint64_t all_bytes() const { return p2p_bytes + collective_bytes + rma_bytes + io_bytes; }
  /// At most 1, though several threads of a rank may be in MPI at once.
  std::optional<double> share() const;
  std::optional<std::chrono::duration<double>> outside_mpi() const;

  MpiLoad& operator+=(const MpiLoad& more);
};

MpiLoad load_of(const RankActivity& rank);

}  // namespace weft
