#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/time.h"

// Ways to broadcast, and how long they were measured to take.

namespace weft {

enum class BroadcastAlgorithm : std::uint8_t {
  kLibrary,  ///< Whatever MPI_Bcast chooses.
  kChain,
  kPipelinedChain,
  kTopologyChain,  ///< A pipelined chain that visits each switch and host once.
  kKnomial,
  kScatterAllgather,
  kTwoLevel,  ///< Among one rank of each host, then inside the hosts.
  kNccl,
  kTwoLevelNccl,
};

/// In the order of the enumeration.
inline constexpr std::array<std::string_view, 9> kBroadcastAlgorithms{
    "library",   "chain", "pipelined-chain", "topology-chain", "k-nomial", "scatter-allgather",
    "two-level", "nccl",  "two-level-nccl"};

std::string_view to_string(BroadcastAlgorithm algorithm);
std::optional<BroadcastAlgorithm> parse_broadcast_algorithm(std::string_view name);
bool uses_nccl(BroadcastAlgorithm algorithm);

struct BroadcastMethod {
  BroadcastAlgorithm algorithm = BroadcastAlgorithm::kLibrary;
  /// Bytes in each piece of a pipeline. With 0, two levels use a binomial tree between hosts.
  std::uint64_t chunk = 0;
  std::uint32_t radix = 0;  ///< Of a k-nomial tree.

  auto operator<=>(const BroadcastMethod&) const = default;
};

inline const std::vector<std::uint64_t> kUsualChunks{16 << 10, 128 << 10, 1 << 20};
inline const std::vector<std::uint32_t> kUsualRadixes{2, 4};

/// The algorithm with each chunk or radix, where it takes one.
std::vector<BroadcastMethod> variants_of(BroadcastAlgorithm algorithm,
                                         std::span<const std::uint64_t> chunks,
                                         std::span<const std::uint32_t> radixes);

struct RankLayout {
  std::uint32_t ranks = 0;
  std::uint32_t hosts = 0;
  std::uint32_t crossings = 0;  ///< How many ranks are on another host than the rank before.

  bool operator==(const RankLayout&) const = default;
};

RankLayout layout_of(std::span<const std::string> host_by_rank);

struct BroadcastTiming {
  BroadcastMethod method;
  std::uint64_t bytes = 0;
  Seconds time{};

  bool operator==(const BroadcastTiming&) const = default;
};

struct BroadcastSweep {
  RankLayout layout;
  bool on_gpus = false;
  std::vector<BroadcastTiming> timings;

  bool operator==(const BroadcastSweep&) const = default;
};

}  // namespace weft
