#pragma once

#include <atomic>
#include <cstdint>

#include "collectors/segment/layout.h"

namespace weft::mpi {

inline constexpr std::uint64_t kNoTick = ~std::uint64_t{0};

/// Small, because a library that is loaded late gets only some bytes of fast thread-local storage.
struct ThreadState {
  /// Null until its first call. Below MPI_THREAD_MULTIPLE all threads have the same.
  segment::ThreadRecord* record = nullptr;
  /// kernel_tick() as it was when the record's `since_ns` was taken from it, or else kNoTick.
  std::uint64_t tick = kNoTick;
  bool is_timed_exactly = false;
  bool called_init = false;
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local ThreadState this_thread;

/// Whether the level is MPI_THREAD_MULTIPLE. Below it, one thread at a time is in MPI.
inline constinit bool threaded = false;

/// Call it inside MPI_Init.
void set_thread_level(bool multiple);

/// Guards the agent's tables and totals. It does not nest, and MPI is never called under it, so it
/// cannot deadlock with the library's own locks.
///
/// Many programs ask for MPI_THREAD_MULTIPLE and then call from one thread. So the thread that
/// called MPI_Init only raises a flag, until a second one comes and makes both use a mutex.
class Exclusive {
 public:
  Exclusive() {
    if (!threaded) [[likely]]
      return;
    if (this_thread.called_init) {
      first_is_inside.store(true, std::memory_order_relaxed);
      std::atomic_signal_fence(std::memory_order_seq_cst);  // lock() makes up for the rest.
      if (!is_shared.load(std::memory_order_relaxed)) {
        hold_ = Hold::kFlag;
        return;
      }
      first_is_inside.store(false, std::memory_order_release);
    }
    lock();
    hold_ = Hold::kMutex;
  }

  ~Exclusive() {
    if (hold_ == Hold::kNothing) [[likely]]
      return;
    if (hold_ == Hold::kMutex) {
      unlock();
    } else {
      first_is_inside.store(false, std::memory_order_release);
    }
  }

  Exclusive(const Exclusive&) = delete;
  Exclusive& operator=(const Exclusive&) = delete;

 private:
  friend void set_thread_level(bool multiple);
  enum class Hold : std::uint8_t { kNothing, kFlag, kMutex };

  [[gnu::noinline]] static void lock();
  [[gnu::noinline]] static void unlock();

  static inline std::atomic<bool> first_is_inside = false;
  static inline std::atomic<bool> is_shared = false;
  Hold hold_ = Hold::kNothing;
};

}  // namespace weft::mpi
