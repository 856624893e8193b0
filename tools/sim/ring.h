#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace weft::sim {

/// A queue in shared memory, for one writer and one reader. Zeroed memory is an empty one.
template <typename Item, std::uint32_t kSize>
class Ring {
 public:
  /// Where the next item goes, or null if it is full. push() hands it over.
  Item* vacancy() { return pushed_ - popped_ < kSize ? &items_[pushed_ % kSize] : nullptr; }
  void push() { ++pushed_; }

  /// Null if it is empty. The item lasts until pop().
  const Item* front() const { return pushed_ != popped_ ? &items_[popped_ % kSize] : nullptr; }
  void pop() { ++popped_; }

 private:
  static_assert((kSize & (kSize - 1)) == 0, "the counts wrap around");

  alignas(64) std::atomic<std::uint32_t> pushed_;
  alignas(64) std::atomic<std::uint32_t> popped_;
  alignas(64) std::array<Item, kSize> items_;
};

}  // namespace weft::sim
