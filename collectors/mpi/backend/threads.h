#pragma once

#include <atomic>
#include <concepts>
#include <cstdint>

#include "collectors/segment/layout.h"

namespace weft::mpi {

inline constexpr std::uint64_t kNoTick = ~std::uint64_t{0};

/// Small, because a library that is loaded late gets only some bytes of fast thread-local storage.
struct ThreadState {
  /// Null until its first call. Below MPI_THREAD_MULTIPLE all threads have the same.
  segment::ThreadRecord* record = nullptr;
  /// The same if the thread may make QuickCalls, and otherwise one that is always in a call.
  segment::ThreadRecord* quick_record = nullptr;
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
/// called MPI_Init holds it by a flag. Any other takes a mutex and waits for the flag to fall, and
/// once one has, the flag too is raised under the mutex.
class Exclusive {
 public:
  Exclusive() {
    if (!threaded) [[likely]]
      return;
    hold_ = this_thread.called_init ? Hold::kFlag : Hold::kMutex;
    if (hold_ == Hold::kFlag) {
      raise_flag();
    } else {
      lock();
    }
  }

  ~Exclusive() {
    if (hold_ == Hold::kFlag) lower_flag();
    if (hold_ == Hold::kMutex) unlock();
  }

  Exclusive(const Exclusive&) = delete;
  Exclusive& operator=(const Exclusive&) = delete;

 private:
  friend class QuickExclusive;
  friend void set_thread_level(bool multiple);
  enum class Hold : std::uint8_t { kNothing, kFlag, kMutex };

  static void raise_flag() {
    first_is_inside.store(true, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);  // lock() makes up for the rest.
    if (is_shared.load(std::memory_order_relaxed)) [[unlikely]]
      raise_flag_in_turn();
  }
  static void lower_flag() { first_is_inside.store(false, std::memory_order_release); }

  [[gnu::noinline, gnu::cold]] static void raise_flag_in_turn();
  [[gnu::noinline]] static void lock();
  [[gnu::noinline]] static void unlock();

  static inline std::atomic<bool> first_is_inside = false;
  static inline std::atomic<bool> is_shared = false;
  Hold hold_ = Hold::kNothing;
};

/// Exclusive within a QuickCall, which knows that its thread may use the flag.
class QuickExclusive {
 public:
  QuickExclusive() { Exclusive::raise_flag(); }
  ~QuickExclusive() { Exclusive::lower_flag(); }

  QuickExclusive(const QuickExclusive&) = delete;
  QuickExclusive& operator=(const QuickExclusive&) = delete;
};

template <typename T>
concept Lock = std::same_as<T, Exclusive> || std::same_as<T, QuickExclusive>;

}  // namespace weft::mpi
