#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "collectors/mpi/backend/threads.h"

// Reading an exact clock twice costs more than a small message may. So a function that is called
// very often is timed by the kernel's tick instead, which moves every 1 to 10 ms. That samples the
// short calls without bias, and unlike timing every Nth call it never misses a long wait.

namespace weft::mpi {

/// On CLOCK_MONOTONIC.
using Nanoseconds = std::int64_t;

Nanoseconds exact_now();

/// Also sets this_thread.tick.
Nanoseconds coarse_now();

inline constexpr std::array<std::uint64_t, 2> kStoppedClock{};
/// The kernel's own copy of the coarse clock's seconds and nanoseconds, once that has been found.
inline constinit std::atomic<const volatile std::uint64_t*> tick_words = kStoppedClock.data();

/// If this is this_thread.tick, the coarse clock has not moved since the thread asked it.
inline std::uint64_t kernel_tick() {
  const volatile std::uint64_t* words = tick_words.load(std::memory_order_relaxed);
  return words[0] + words[1];
}

}  // namespace weft::mpi
