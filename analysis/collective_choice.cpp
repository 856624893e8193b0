#include "analysis/collective_choice.h"

#include <bit>

namespace weft::analysis {
namespace {

using namespace algorithms;
using enum Collective;

constexpr std::uint64_t kK = 1024;
constexpr std::uint64_t kM = kK * kK;

struct Shape {
  Collective operation;
  std::uint32_t size;
  std::uint64_t bytes;  ///< Of one call.

  bool within(std::uint64_t from, std::uint64_t below) const {
    return bytes >= from && bytes < below;
  }
};

Algorithm textbook(const Shape& call) {
  switch (call.operation) {
    case kBarrier:
      return nullptr;
    case kBroadcast:
      return broadcast_binomial;
    case kReduce:
      return reduce_binomial;
    case kAllreduce:
      return call.bytes < 32 * kK ? allreduce_doubling : allreduce_ring;
    case kGather:
      return straight_to_root;
    case kScatter:
      return scatter_linear;
    case kAllgather:
    case kAllgatherv:
      return allgather_ring;
    case kAlltoall:
      return part_to_each;
    case kReduceScatter:
    case kReduceScatterBlock:
      return reduce_scatter_ring;
    case kScan:
      return scan_chain;
  }
  return nullptr;
}

Algorithm open_mpi_broadcast(const Shape& call) {
  if (call.size < 4) {
    if (call.within(128 * kK, 256 * kK)) return broadcast_chain;
    return broadcast_linear;
  }
  if (call.size < 8)
    return call.bytes < 8 * kK ? broadcast_binary
           : call.bytes < kM   ? broadcast_linear
                               : broadcast_chain;
  if (call.size < 16) return call.bytes < 32 * kK ? broadcast_binary : broadcast_linear;
  if (call.size < 32) return call.bytes < kM ? broadcast_doubling : scatter_then_doubling;
  const bool scatters = call.size >= 1024 && call.bytes >= (call.size < 2048 ? 512 : 256) * kK;
  return scatters ? scatter_then_doubling : broadcast_four_nomial;
}

Algorithm open_mpi_reduce(const Shape& call) {
  if (call.size < 4) return call.bytes < 256 * kK ? straight_to_root : reduce_chain;
  if (call.size >= 8) return reduce_binomial;
  if (call.bytes < 64 * kK) return reduce_chain;
  return call.bytes >= kM || call.within(256 * kK, 512 * kK) ? straight_to_root : reduce_binomial;
}

Algorithm open_mpi_allreduce(const Shape& call) {
  if (call.size < 4 && call.within(16 * kK, 256 * kK)) return allreduce_ring;
  const bool is_large =
      call.bytes >= (call.size < 4 || (call.size >= 64 && call.size < 256) ? 256 : 8) * kK;
  return is_large ? share_halve_then_double : allreduce_doubling;
}

Algorithm open_mpi_allgather(const Shape& call) {
  if (call.size < 32 || call.bytes < kK) return allgather_doubling;
  const bool rings = call.size < 128
                         ? call.bytes >= 64 * kK
                         : call.size < 512 && (call.bytes >= kM || call.within(128 * kK, 512 * kK));
  return rings ? allgather_ring : allgather_neighbours;
}

Algorithm open_mpi_allgatherv(const Shape& call) {
  if (call.size < 8) return call.within(16 * kK, 256 * kK) ? allgather_bruck : allgather_neighbours;
  if (call.size < 16 || call.bytes < (call.size < 32 ? 256 : 4) * kK) return allgather_bruck;
  return call.size >= 1024 || (call.size >= 512 && call.bytes < kM) ? allgather_neighbours
                                                                    : allgather_ring;
}

Algorithm open_mpi_reduce_scatter(const Shape& call) {
  if (call.size >= 64 || (call.size >= 32 && call.bytes < 512 * kK))
    return reduce_scatter_butterfly;
  return call.size >= 4 && call.bytes < 256 * kK ? reduce_scatter_halving : reduce_scatter_ring;
}

/// A reduction of the whole vector to the first member, by the library's own choice, and a scatter.
template <Algorithm kReduce>
void then_scatter(const Member& me) {
  kReduce(me);
  scatter_linear(me);
}

Algorithm open_mpi_reduce_scatter_block(const Shape& call) {
  const Shape part{call.operation, call.size, call.bytes / call.size};
  const Algorithm butterfly =
      std::has_single_bit(call.size) ? reduce_scatter_sorted_butterfly : reduce_scatter_butterfly;
  if (call.size < 4) return part.bytes < 128 * kK ? butterfly : then_scatter<reduce_chain>;
  if (call.size < 8)
    return part.bytes < kM ? reduce_scatter_halving : then_scatter<straight_to_root>;
  if (call.size >= 32) return part.within(64 * kK, 256 * kK) ? reduce_then_scatter : butterfly;
  if (part.bytes >= 4 * kM) return butterfly;
  return part.within(512 * kK, call.size < 16 ? 4 * kM : 2 * kM) ? reduce_then_scatter
                                                                 : reduce_scatter_halving;
}

/// Its `tuned` component, which is the same in versions 4.1 and 5.0.
Algorithm open_mpi(const Shape& call) {
  switch (call.operation) {
    case kBroadcast:
      return open_mpi_broadcast(call);
    case kReduce:
      return open_mpi_reduce(call);
    case kAllreduce:
      return open_mpi_allreduce(call);
    case kGather:
      return call.size >= 8 || call.bytes < 32 * kK ? gather_binomial : straight_to_root;
    case kAllgather:
      return open_mpi_allgather(call);
    case kAllgatherv:
      return open_mpi_allgatherv(call);
    case kReduceScatter:
      return open_mpi_reduce_scatter(call);
    case kReduceScatterBlock:
      return open_mpi_reduce_scatter_block(call);
    default:
      return textbook(call);
  }
}

/// Its `libnbc` component.
Algorithm open_mpi_non_blocking(const Shape& call) {
  switch (call.operation) {
    case kBroadcast:
      return call.size <= 4 ? broadcast_linear : broadcast_doubling_swapped;
    case kReduce:
      return call.size > 2 && call.bytes >= 8ULL * call.size ? share_halve_then_gather
                                                             : reduce_binomial;
    case kAllreduce:
      return call.size < 4 || call.bytes < 64 * kK ? reduce_then_broadcast
                                                   : share_halve_then_double;
    case kAllgather:
    case kAllgatherv:
      return whole_to_each;
    case kReduceScatter:
    case kReduceScatterBlock:
      return reduce_then_scatter;
    default:
      return textbook(call);
  }
}

/// Between hosts MPICH scans, and then each host tells the next what came before.
void scan_between_hosts(const Member& me) {
  scan_doubling(me);
  scan_chain(me);
}

Algorithm mpich(const Shape& call, bool by_host) {
  const bool is_power = std::has_single_bit(call.size);
  switch (call.operation) {
    case kBroadcast:
      if (call.size < 8 || call.bytes <= 12 * kK) return broadcast_binomial;
      return is_power && call.bytes <= 512 * kK ? scatter_then_doubling : scatter_then_ring;
    case kReduce:
      return call.bytes <= 2 * kK ? reduce_binomial : halve_then_gather;
    case kAllreduce:
      return call.bytes < 8ULL * std::bit_floor(call.size) ? allreduce_doubling : halve_then_double;
    case kGather:
      return gather_binomial;
    case kScatter:
      return scatter_binomial;
    case kAllgather:
    case kAllgatherv:
      return call.bytes < (is_power ? 512 : 80) * kK / call.size ? allgather_doubling
                                                                 : allgather_ring;
    case kReduceScatter:
    case kReduceScatterBlock:
      return call.bytes < 512 * kK ? reduce_scatter_halving : part_to_each;
    case kScan:
      return by_host ? scan_between_hosts : scan_doubling;
    default:
      return textbook(call);
  }
}

}  // namespace

MpiFamily family_of(std::string_view library) {
  if (library.starts_with("Open MPI v4")) return MpiFamily::kOpenMpi4;
  if (library.starts_with("Open MPI")) return MpiFamily::kOpenMpi5;
  if (library.starts_with("MPICH") || library.starts_with("MVAPICH")) return MpiFamily::kMpich;
  return MpiFamily::kOther;
}

bool goes_by_host(MpiFamily family, const CollectiveTraffic& traffic, std::uint32_t size) {
  const Collective operation = traffic.operation;
  if (family == MpiFamily::kOpenMpi5) {
    return !traffic.non_blocking &&
           (operation == kBroadcast || operation == kReduce || operation == kAllreduce);
  }
  if (family != MpiFamily::kMpich) return false;
  if (operation == kBroadcast)
    return traffic.non_blocking || size < 8 ||
           traffic.bytes_per_call() < (std::has_single_bit(size) ? 512 : 12) * kK;
  return operation == kReduce || operation == kScan ||
         (operation == kAllreduce && !traffic.non_blocking);
}

Algorithm choose_algorithm(MpiFamily family, const CollectiveTraffic& traffic, std::uint32_t size,
                           bool by_host) {
  const Shape call{traffic.operation, size, traffic.bytes_per_call()};
  if (family == MpiFamily::kOther) return textbook(call);
  if (family == MpiFamily::kMpich) return mpich(call, by_host);
  return traffic.non_blocking ? open_mpi_non_blocking(call) : open_mpi(call);
}

}  // namespace weft::analysis
