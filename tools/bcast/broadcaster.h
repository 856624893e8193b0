#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "tools/bcast/gpu.h"

namespace weft::bcast {

/// Runs and times broadcasts on MPI_COMM_WORLD. Every rank makes the same calls.
class Broadcaster {
 public:
  /// Without a GPU, the payload is in host memory. With `staged`, MPI never sees the GPU's.
  Broadcaster(Orders orders, std::size_t capacity, std::unique_ptr<Gpu> gpu, bool staged);

  /// The median, over the repeats, of the slowest rank's time. One more broadcast comes first and
  /// is not timed. Throws Failure on a rank that got a wrong byte.
  Seconds measure(const BroadcastMethod& method, std::size_t bytes, int repeats);

  /// Payload bytes that this rank has sent by the plans, for each peer.
  const std::map<int, std::uint64_t>& sent() const { return sent_; }

 private:
  Seconds checked_broadcast(const BroadcastMethod& method, const Plan& plan, std::size_t bytes);
  void broadcast(const BroadcastMethod& method, const Plan& plan, std::size_t bytes);
  void through_mpi(const BroadcastMethod& method, const Plan& plan, std::span<std::byte> buffer);
  bool is_root() const { return orders_.rank == orders_.by_number.front(); }

  Orders orders_;
  std::vector<std::byte> memory_;
  std::unique_ptr<Gpu> gpu_;
  bool staged_;
  std::uint64_t serial_ = 0;
  std::map<int, std::uint64_t> sent_;
};

}  // namespace weft::bcast
