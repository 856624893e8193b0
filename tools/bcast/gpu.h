#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "tools/bcast/plan.h"

namespace weft::bcast {

/// A rank's buffer on its GPU. Every call returns when the GPU has finished, or throws.
class Gpu {
 public:
  virtual ~Gpu() = default;

  virtual std::byte* buffer() = 0;
  virtual void upload(std::span<const std::byte> from) = 0;
  virtual void download(std::span<std::byte> to) = 0;

  /// With NCCL, from the root to every rank, and from each host's leader to its neighbours.
  virtual void broadcast_to_all(std::size_t bytes) = 0;
  virtual void broadcast_in_host(std::size_t bytes) = 0;
};

/// Every rank must call it. Throws Failure where there is no GPU, or weft-bcast was built without.
std::unique_ptr<Gpu> open_gpu(const Orders& orders, std::size_t capacity, bool with_nccl);

}  // namespace weft::bcast
