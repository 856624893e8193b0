#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>
#include <limits>

namespace weft::mpi {

using Ticks = std::int64_t;

/// The processor's own counter, which costs a third of what clock_gettime does.
inline Ticks ticks() {
#if defined(__x86_64__)
  return static_cast<Ticks>(__builtin_ia32_rdtsc());
#else
  Ticks value = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(value));
  return value;
#endif
}

/// Learns the length of a tick from the monotonic clock, without ever waiting for it. Any thread
/// may convert while one calibrates.
class Stopwatch {
 public:
  void start() { origin_ = read_both(); }

  /// The longer since start, the more exact.
  void calibrate() {
    const Reading now = read_both();
    if (now.ticks <= origin_.ticks) return;
    tick_ns_.store(double(now.ns - origin_.ns) / double(now.ticks - origin_.ticks),
                   std::memory_order_relaxed);
  }

  /// A thread that moves between processors may see the counter go back.
  std::uint64_t nanoseconds(Ticks span) const {
    const double length = double(span) * tick_ns_.load(std::memory_order_relaxed);
    return span > 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(length)) : 0;
  }

  Ticks ticks_in(double nanoseconds) const {
    return static_cast<Ticks>(nanoseconds / tick_ns_.load(std::memory_order_relaxed));
  }

 private:
  struct Reading {
    Ticks ticks = 0;
    std::int64_t ns = 0;
  };

  /// The tightest of a few tries, since any one of them may be interrupted.
  static Reading read_both() {
    Reading best;
    Ticks tightest = std::numeric_limits<Ticks>::max();
    for (int i = 0; i < 3; ++i) {
      timespec time{};
      const Ticks before = ticks();
      ::clock_gettime(CLOCK_MONOTONIC, &time);
      const Ticks width = ticks() - before;
      if (width < tightest) {
        tightest = width;
        best = {before + width / 2, time.tv_sec * 1'000'000'000 + time.tv_nsec};
      }
    }
    return best;
  }

  Reading origin_;
  std::atomic<double> tick_ns_ = 1;
};

}  // namespace weft::mpi
