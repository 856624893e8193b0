#include "collectors/mpi/shim/call_sites.h"

#include <array>
#include <atomic>
#include <cstdint>

namespace weft::mpi {
namespace {

/// Written once: `slot` claims it, and `target` publishes it.
struct Site {
  std::atomic<const void*> slot;
  std::uintptr_t page;
  std::atomic<void*> target;
};

constexpr std::size_t kMostProbes = 32;
constinit std::array<Site, 2048> sites{};

/// No two loaded files share one.
std::uintptr_t page_of(const void* caller) {
  return reinterpret_cast<std::uintptr_t>(caller) >> 12;
}

Site& site_at(const void* slot, const void* caller, std::size_t probe) {
  const std::uint64_t key = reinterpret_cast<std::uintptr_t>(slot) ^ page_of(caller) << 16;
  return sites[((key * 0x9e37'79b9'7f4a'7c15 >> 48) + probe) % sites.size()];
}

}  // namespace

void* remembered_target(const void* slot, const void* caller) {
  for (std::size_t probe = 0; probe < kMostProbes; ++probe) {
    const Site& site = site_at(slot, caller, probe);
    void* target = site.target.load(std::memory_order_acquire);
    if (target == nullptr) break;
    if (site.slot.load(std::memory_order_relaxed) == slot && site.page == page_of(caller))
      return target;
  }
  return nullptr;
}

void remember_target(const void* slot, const void* caller, void* target) {
  for (std::size_t probe = 0; probe < kMostProbes; ++probe) {
    Site& site = site_at(slot, caller, probe);
    if (const void* unclaimed = nullptr; site.slot.compare_exchange_strong(unclaimed, slot)) {
      site.page = page_of(caller);
      site.target.store(target, std::memory_order_release);
      return;
    }
  }
}

}  // namespace weft::mpi
