#include "collectors/mpi/backend/clock.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace weft::mpi {
namespace {

using Words = const volatile std::uint64_t*;

Nanoseconds nanoseconds_in(const timespec& time) {
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

/// The page from which clock_gettime itself reads, or null.
Words kernel_time_page() {
  FILE* maps = std::fopen("/proc/self/maps", "re");
  if (maps == nullptr) return nullptr;
  std::uintptr_t start = 0;
  char* line = nullptr;
  std::size_t room = 0;
  while (start == 0 && ::getline(&line, &room, maps) > 0) {
    if (std::strstr(line, " [vvar]\n") != nullptr && std::strchr(line, '/') == nullptr)
      start = std::strtoull(line, nullptr, 16);
  }
  std::free(line);
  std::fclose(maps);
  return reinterpret_cast<Words>(start);
}

/// Even the coarse clock takes 4 ns to ask, and a load does not. The page's layout is no interface,
/// so the words are known by their values and serve only to tell when to ask again. Where they are
/// not found, as in a time namespace, every reading asks.
void find_kernel_tick() {
  constexpr std::size_t kWords = 4096 / sizeof(std::uint64_t);
  const Words page = kernel_time_page();
  for (int attempt = 0; attempt < 3 && page != nullptr; ++attempt) {
    timespec now{};
    ::clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    for (std::size_t i = 0; i + 1 < kWords; ++i) {
      if (page[i] != std::uint64_t(now.tv_sec) || page[i + 1] != std::uint64_t(now.tv_nsec))
        continue;
      tick_words.store(page + i, std::memory_order_relaxed);
      return;
    }
  }
}

}  // namespace

Nanoseconds exact_now() {
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  return nanoseconds_in(now);
}

Nanoseconds coarse_now() {
  static constinit std::atomic_flag has_looked;
  if (!has_looked.test(std::memory_order_relaxed) && !has_looked.test_and_set()) {
    const int callers_errno = errno;
    find_kernel_tick();
    errno = callers_errno;
  }
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  this_thread.tick = now.tv_sec + now.tv_nsec;
  return nanoseconds_in(now);
}

}  // namespace weft::mpi
