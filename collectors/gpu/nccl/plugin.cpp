// libnccl-profiler-weft.so. No handle or context that it gives NCCL is a pointer: each is a number
// that leads to a record, and records last as long as the process. So an event may come late, twice
// or never, and nothing is allocated or freed for it.

#include <strings.h>

#include <bit>
#include <cinttypes>
#include <cstdio>

#include "collectors/gpu/devices.h"
#include "collectors/gpu/ledger.h"
#include "collectors/gpu/nccl/call.h"
#include "collectors/gpu/nccl/interface.h"
#include "collectors/gpu/sites.h"

namespace weft::gpu_agent {
namespace {

using namespace nccl;
using std::memory_order_relaxed;

std::atomic<std::uint32_t> sampling_period = 0;  ///< 0 takes no stacks.
std::atomic<std::uint64_t> draws = 0;
std::atomic<int> open_communicators = 0;
std::atomic<bool> is_counting = false;

void* opaque(std::uint64_t number) { return std::bit_cast<void*>(number); }

/// With PXN one process sends for another, and is then given the other's context. The tag means the
/// same in both; the offset only at home.
struct Context {
  static constexpr unsigned kOffsetBits = 64 - kTagBits;
  static_assert(Ledger::kSize <= 1U << kOffsetBits);

  static Context from(void* context) {
    const auto bits = std::bit_cast<std::uint64_t>(context);
    return {bits >> kOffsetBits, static_cast<Offset>(bits % (1U << kOffsetBits))};
  }
  void* pack() const { return opaque(tag << kOffsetBits | communicator); }

  std::uint64_t tag;
  Offset communicator;
};

struct Handle {
  enum Kind : std::uint32_t {
    kNone,
    kSampledSite,
    kCapturedSite,
    kCalls,
    kOperation,
    kStep,
    kKernel
  };

  static Handle from(void* handle) { return std::bit_cast<Handle>(handle); }
  void* pack() const { return value == 0 ? nullptr : std::bit_cast<void*>(*this); }

  std::uint32_t value = 0;  ///< A record's offset, or a kernel's ticket.
  Kind kind = kNone;
};

/// Channels that are running on the GPU. One that never stops is overwritten in time.
class Kernels {
 public:
  std::uint32_t start(Offset calls, std::uint64_t at) {
    const std::uint32_t ticket = next_.fetch_add(1, memory_order_relaxed) + 1;
    Slot& slot = slots_[ticket % slots_.size()];
    slot.started.store(at, memory_order_relaxed);
    slot.owner.store(std::uint64_t{ticket} << 32 | calls, std::memory_order_release);
    return ticket;
  }

  void stop(std::uint32_t ticket, std::uint64_t at) {
    Slot& slot = slots_[ticket % slots_.size()];
    std::uint64_t owner = slot.owner.load(std::memory_order_acquire);
    const std::uint64_t started = slot.started.load(memory_order_relaxed);
    if (owner >> 32 != ticket || at < started || !slot.owner.compare_exchange_strong(owner, 0))
      return;
    add(ledger.at<CallsRecord>(static_cast<Offset>(owner)).timings, {1, at - started});
  }

 private:
  struct Slot {
    std::atomic<std::uint64_t> owner;  ///< The ticket and the record.
    std::atomic<std::uint64_t> started;
  };

  std::atomic<std::uint32_t> next_;
  std::array<Slot, 8192> slots_;
};

constinit Kernels kernels{};

/// Every call in a graph has its stack taken, since that is done once for all its launches. Others
/// are drawn at random, because a training step repeats its calls in a fixed order.
Handle site_of_call(bool is_captured = false) {
  const std::uint32_t period = sampling_period.load(memory_order_relaxed);
  if (period == 0) return {};
  if (is_captured) return {calling_site(), Handle::kCapturedSite};
  const std::uint64_t draw = mix(mix(0, draws.fetch_add(1, memory_order_relaxed) + 1), 1);
  return {draw % period == 0 ? calling_site() : 0, Handle::kSampledSite};
}

void count_site(Call& call, Handle site) {
  if (site.value == 0) return;
  if (site.kind == Handle::kCapturedSite) call.count_at(site.value, 1);
  if (site.kind == Handle::kSampledSite)
    call.count_at(site.value, sampling_period.load(memory_order_relaxed));
}

Handle on_collective_call(Offset communicator, const CollectiveCall& event) {
  const Handle site = site_of_call(event.is_captured);
  const Name& operation = names[event.function];
  if (operation.becomes_sends) return site;
  Call call{communicator, operation, event.count, event.datatype, event.root};
  call.count(Stage::kCalled);
  if (event.is_captured) return site;
  count_site(call, site);
  return {};
}

Handle on_collective(Offset communicator, const Collective& event, Handle site) {
  Call call{communicator, names[event.function], event.count, event.datatype, event.root};
  call.set_method(event.algorithm, event.protocol, event.channels);
  const Offset record = call.count(Stage::kScheduled);
  count_site(call, site);
  return {record, Handle::kCalls};
}

Handle on_point_to_point(Offset communicator, const PointToPoint& event, Handle site) {
  Call call{communicator, names[event.function], event.count, event.datatype, event.peer};
  const Offset record = call.count(Stage::kScheduled);
  count_site(call, site);
  return {record, Handle::kCalls};
}

/// Only the sender counts, so that each byte counts once. The parent may be another process's.
Handle on_proxy_operation(std::uint64_t tag, int rank, const ProxyOperation& event) {
  if (event.is_send == 0 || rank < 0 || event.peer < 0) return {};
  return {ledger.find_or_add<NetworkRecord>(
              {tag, static_cast<std::uint32_t>(rank), static_cast<std::uint32_t>(event.peer)}),
          Handle::kOperation};
}

template <typename Event>
Handle on_event(Context context, const Event& event) {
  constexpr bool kHasCalls = std::is_same_v<Event, EventV5>;
  const Handle parent = Handle::from(event.parent);

  // Without the events of calls, the stack is taken where a group of calls ends.
  const auto site = [&] { return kHasCalls ? parent : site_of_call(); };
  switch (std::uint64_t{event.type}) {
    case kProxyStep:
      return {parent.kind == Handle::kOperation ? parent.value : 0, Handle::kStep};
    case kProxyOperation:
      return on_proxy_operation(context.tag, event.rank, event.proxy_operation);
    case kCollective:
      return on_collective(context.communicator, event.collective, site());
    case kPointToPoint:
      return on_point_to_point(context.communicator, event.point_to_point, site());
    case kCollectiveCall:
      return on_collective_call(context.communicator, event.collective_call);
    case kPointToPointCall:
      return site_of_call(event.point_to_point_call.is_captured);
    case kKernelChannel:
      if (parent.kind != Handle::kCalls) return {};
      return {kernels.start(parent.value, event.kernel_channel.started), Handle::kKernel};
    default:
      return {};
  }
}

template <typename Event>
int start_event(void* context, void** handle, Event* event) {
  const bool counts = context != nullptr && is_counting.load(std::memory_order_acquire);
  *handle = counts ? on_event(Context::from(context), *event).pack() : nullptr;
  return 0;
}

int stop_event(void* /*handle*/) { return 0; }

// NOLINTNEXTLINE(readability-non-const-parameter): NCCL fixes the signature.
int record_state(void* packed, int state, std::uint64_t* value) {
  const Handle handle = Handle::from(packed);
  if (value == nullptr) return 0;
  if (handle.kind == Handle::kStep && state == kStepSendWait) {
    add(ledger.at<NetworkRecord>(handle.value).tally, {1, *value});
  } else if (handle.kind == Handle::kKernel && state == kKernelChannelStop) {
    kernels.stop(handle.value, *value);
  }
  return 0;
}

/// A network plugin of the site's would take the place of InfiniBand.
bool is_left_with_sockets() {
  if (*environment("NCCL_NET") != '\0') return ::strcasecmp(environment("NCCL_NET"), "Socket") == 0;
  return number_in_environment("NCCL_IB_DISABLE") != 0 && *environment("NCCL_NET_PLUGIN") == '\0';
}

/// It never fails, because NCCL would log that in the job's output.
int init(void** context, int* mask, const char* name, std::uint64_t id, int hosts, int size,
         int rank, int events) {
  *context = nullptr;
  id = std::max<std::uint64_t>(id, 1);  // To Weft, 0 is no communicator.
  // Every rank of a job that no scheduler names begins with the same communicator.
  std::array<char, 32> job{};
  std::snprintf(job.data(), job.size(), "nccl-%012" PRIx64, id >> 16);
  if (rank < 0 || rank >= size || !ledger.open(kNcclAgent, job.data())) return 0;
  sampling_period.store(number_in_environment("WEFT_GPU_STACKS"), memory_order_relaxed);
  names.forget_addresses();
  is_counting.store(true, std::memory_order_release);

  const Offset record = ledger.find_or_add<CommunicatorRecord>(
      {id, static_cast<std::uint64_t>(rank)}, [&](CommunicatorRecord& communicator) {
        communicator.size = size;
        communicator.hosts = std::max(hosts, 0);
        communicator.device = current_device();
        communicator.uses_sockets = hosts > 1 && is_left_with_sockets() ? 1 : 0;
        segment::set_text(communicator.name, name == nullptr ? "" : name);
      });
  if (record == 0) return 0;
  *context = Context{tag_of(id), record}.pack();
  open_communicators.fetch_add(1);
  ledger.set_finished(false);
  if (number_in_environment("WEFT_GPU_TIMING") != 0) events |= kKernelChannel;
  // NCCL has one mask for the process, which its other threads are reading.
  __atomic_store_n(mask, events | kCollective | kPointToPoint | kProxyOperation | kProxyStep,
                   __ATOMIC_RELAXED);
  return 0;
}

int init_v4(void** context, int* mask, const char* name, std::uint64_t id, int hosts, int size,
            int rank, void* /*logger*/) {
  return init(context, mask, name, id, hosts, size, rank, 0);
}

int init_v5(void** context, std::uint64_t id, int* mask, const char* name, int hosts, int size,
            int rank, void* /*logger*/) {
  return init(context, mask, name, id, hosts, size, rank, kCollectiveCall | kPointToPointCall);
}

int finalize(void* context) {
  if (context != nullptr && open_communicators.fetch_sub(1) == 1) ledger.set_finished(true);
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NCCL looks for these names.
extern "C" {
[[gnu::visibility("default")]] extern const ProfilerV4 ncclProfiler_v4{
    "Weft", init_v4, start_event<EventV4>, stop_event, record_state, finalize};
[[gnu::visibility("default")]] extern const ProfilerV5 ncclProfiler_v5{
    "Weft", init_v5, start_event<EventV5>, stop_event, record_state, finalize};
}
// NOLINTEND(readability-identifier-naming)

}  // namespace weft::gpu_agent
