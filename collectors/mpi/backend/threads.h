#pragma once

#include <pthread.h>

#include <cstdint>

// Below MPI_THREAD_MULTIPLE one thread at a time is in MPI, and the agent pays for no locking.

namespace weft::mpi {

/// Set inside MPI_Init.
inline constinit bool threaded = false;

/// Guards the agent's tables. MPI is never called under it, so it cannot deadlock with the
/// library's own locks.
class Exclusive {
 public:
  Exclusive() {
    if (held_) ::pthread_mutex_lock(&mutex);
  }
  ~Exclusive() {
    if (held_) ::pthread_mutex_unlock(&mutex);
  }
  Exclusive(const Exclusive&) = delete;
  Exclusive& operator=(const Exclusive&) = delete;

 private:
  static inline pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  bool held_ = threaded;
};

/// Adds to a counter that weft-node may be reading.
inline void add(std::uint64_t& counter, std::uint64_t amount) {
  if (threaded) {
    if (amount != 0) __atomic_fetch_add(&counter, amount, __ATOMIC_RELAXED);
  } else {
    __atomic_store_n(&counter, counter + amount, __ATOMIC_RELAXED);
  }
}

}  // namespace weft::mpi
