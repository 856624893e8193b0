#include "collectors/mpi/backend/threads.h"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace weft::mpi {
namespace {

/// It spins for a moment before it sleeps, as it is held for nanoseconds.
constinit pthread_mutex_t mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;

long membarrier(int command) { return ::syscall(SYS_membarrier, command, 0, 0); }

}  // namespace

void set_thread_level(bool multiple) {
  threaded = multiple;
  this_thread.called_init = true;
  if (!multiple) return;
  const long commands = membarrier(MEMBARRIER_CMD_QUERY);
  Exclusive::is_shared = commands < 0 || (commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED) == 0;
}

void Exclusive::raise_flag_in_turn() {
  lower_flag();
  ::pthread_mutex_lock(&mutex);
  first_is_inside.store(true, std::memory_order_relaxed);
  ::pthread_mutex_unlock(&mutex);
}

void Exclusive::lock() {
  constexpr int kSpins = 1000;
  ::pthread_mutex_lock(&mutex);
  if (!is_shared.load(std::memory_order_relaxed)) {
    is_shared = true;
    // After this the first thread has seen that, or else its flag is seen here.
    membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
    membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
  }
  for (int spins = 0; first_is_inside.load(std::memory_order_acquire); ++spins) {
    if (spins > kSpins) ::sched_yield();
  }
}

void Exclusive::unlock() { ::pthread_mutex_unlock(&mutex); }

}  // namespace weft::mpi
