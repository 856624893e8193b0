#pragma once

#include <array>
#include <cstdlib>

namespace weft::mpi {

/// Room for `count` items, on the stack if they are few. Null if there is no memory.
template <typename Item>
class Scratch {
 public:
  Scratch() {}  // NOLINT(modernize-use-equals-default): it leaves the items uninitialised.
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (heap_ != nullptr) [[unlikely]]
      std::free(heap_);
  }

  Item* reserve(std::size_t count) {
    if (count <= stack_.size()) [[likely]]
      return stack_.data();
    return heap_ = static_cast<Item*>(std::malloc(count * sizeof(Item)));
  }

 private:
  std::array<Item, 64> stack_;
  Item* heap_ = nullptr;
};

}  // namespace weft::mpi
