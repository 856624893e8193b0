#pragma once

#include <atomic>
#include <cstddef>
#include <future>

namespace weft {

/// Calls `work(i)` for each i below `count`, on this thread and, if `share`, on one more.
template <typename Work>
void for_each_index(std::size_t count, bool share, Work work) {
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&] {
    for (std::size_t i = next++; i < count; i = next++) work(i);
  };
  std::future<void> helper;
  if (share) helper = std::async(std::launch::async, take_turns);
  take_turns();
  if (share) helper.get();
}

}  // namespace weft
