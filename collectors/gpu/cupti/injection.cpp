// libweft-cupti.so, which the CUDA driver loads when CUDA_INJECTION64_PATH names it. It listens to
// the driver's API alone, because the runtime's calls all pass through that.

#include <cupti.h>

#include <cstdlib>

#include "collectors/gpu/cupti/traffic.h"
#include "collectors/gpu/ledger.h"

namespace weft::gpu_agent {
namespace {

constexpr std::size_t kBufferSize = 1 << 20;
constexpr std::uint32_t kFlushMilliseconds = 500;

pid_t subscriber_pid = 0;

template <typename Parameters>
const Parameters& parameters_of(const CUpti_CallbackData& call) {
  return *static_cast<const Parameters*>(call.functionParams);
}

bool is_entering(const CUpti_CallbackData& call) { return call.callbackSite == CUPTI_API_ENTER; }

bool has_succeeded(const CUpti_CallbackData& call) {
  return !is_entering(call) &&
         *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS;
}

// The variants of a call, such as its asynchronous one, begin with the same parameters.

template <bool kIsManaged>
void on_allocation(const CUpti_CallbackData& call) {
  const auto& parameters = parameters_of<cuMemAlloc_v2_params>(call);
  if (has_succeeded(call)) note_allocation(*parameters.dptr, parameters.bytesize, kIsManaged);
}

void on_pitched_allocation(const CUpti_CallbackData& call) {
  const auto& parameters = parameters_of<cuMemAllocPitch_v2_params>(call);
  if (has_succeeded(call))
    note_allocation(*parameters.dptr, *parameters.pPitch * parameters.Height, false);
}

void on_free(const CUpti_CallbackData& call) {
  if (is_entering(call)) note_free(parameters_of<cuMemFree_v2_params>(call).dptr);
}

void on_copy(const CUpti_CallbackData& call) {
  cuMemcpy_params parameters{};
  std::memcpy(&parameters, call.functionParams, sizeof parameters);
  if (is_entering(call)) note_copy(call.correlationId, parameters.src, parameters.dst);
}

void on_peer_copy(const CUpti_CallbackData& call) {
  const auto& parameters = parameters_of<cuMemcpyPeer_params>(call);
  if (is_entering(call)) note_copy(call.correlationId, parameters.srcDevice, parameters.dstDevice);
}

/// Its bytes are not one run of addresses, so it gets a line but no object.
void on_shaped_copy(const CUpti_CallbackData& call) {
  if (is_entering(call)) note_copy(call.correlationId, 0, 0);
}

/// CUPTI takes this only between the driver's start and the first context.
void count_migrations(const CUpti_CallbackData& /*call*/) {
  static std::atomic<bool> is_done = false;
  if (is_done) return;
  constexpr auto kScope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES;
  std::array<CUpti_ActivityUnifiedMemoryCounterConfig, 3> counters{
      {{kScope, CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD, 0, 1},
       {kScope, CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH, 0, 1},
       {kScope, CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD, 0, 1}}};
  is_done = cuptiActivityConfigureUnifiedMemoryCounter(counters.data(), counters.size()) ==
                CUPTI_SUCCESS &&
            cuptiActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) == CUPTI_SUCCESS;
}

void on_start(const CUpti_CallbackData& call) {
  if (has_succeeded(call)) count_migrations(call);
}

struct Listener {
  CUpti_CallbackId call;
  void (*listen)(const CUpti_CallbackData&);
};

// clang-format off
#define WEFT_ON(name, listen) Listener{CUPTI_DRIVER_TRACE_CBID_##name, listen}
#define WEFT_ON_BOTH(name, per_thread, listen) WEFT_ON(name, listen), WEFT_ON(name##_##per_thread, listen)
constexpr std::array kListeners{
    WEFT_ON(cuInit, on_start),
    WEFT_ON(cuDevicePrimaryCtxRetain, count_migrations),
    WEFT_ON(cuMemAlloc_v2, on_allocation<false>),
    WEFT_ON(cuMemAllocManaged, on_allocation<true>),
    WEFT_ON(cuMemAllocPitch_v2, on_pitched_allocation),
    WEFT_ON_BOTH(cuMemAllocAsync, ptsz, on_allocation<false>),
    WEFT_ON_BOTH(cuMemAllocFromPoolAsync, ptsz, on_allocation<false>),
    WEFT_ON(cuMemFree_v2, on_free),
    WEFT_ON_BOTH(cuMemFreeAsync, ptsz, on_free),
    WEFT_ON_BOTH(cuMemcpy, ptds, on_copy),
    WEFT_ON_BOTH(cuMemcpyAsync, ptsz, on_copy),
    WEFT_ON_BOTH(cuMemcpyHtoD_v2, ptds, on_copy),
    WEFT_ON_BOTH(cuMemcpyHtoDAsync_v2, ptsz, on_copy),
    WEFT_ON_BOTH(cuMemcpyDtoH_v2, ptds, on_copy),
    WEFT_ON_BOTH(cuMemcpyDtoHAsync_v2, ptsz, on_copy),
    WEFT_ON_BOTH(cuMemcpyDtoD_v2, ptds, on_copy),
    WEFT_ON_BOTH(cuMemcpyDtoDAsync_v2, ptsz, on_copy),
    WEFT_ON_BOTH(cuMemcpyPeer, ptds, on_peer_copy),
    WEFT_ON_BOTH(cuMemcpyPeerAsync, ptsz, on_peer_copy),
    WEFT_ON_BOTH(cuMemcpy2D_v2, ptds, on_shaped_copy),
    WEFT_ON_BOTH(cuMemcpy2DUnaligned_v2, ptds, on_shaped_copy),
    WEFT_ON_BOTH(cuMemcpy2DAsync_v2, ptsz, on_shaped_copy),
    WEFT_ON_BOTH(cuMemcpy3D_v2, ptds, on_shaped_copy),
    WEFT_ON_BOTH(cuMemcpy3DAsync_v2, ptsz, on_shaped_copy),
    WEFT_ON_BOTH(cuGraphLaunch, ptsz, on_shaped_copy),
};
#undef WEFT_ON_BOTH
#undef WEFT_ON
// clang-format on

void on_call(void* /*own*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  const auto* listener = std::ranges::find(kListeners, id, &Listener::call);
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API || listener == kListeners.end()) return;
  listener->listen(*static_cast<const CUpti_CallbackData*>(data));
}

void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::malloc(kBufferSize));
  *size = *buffer == nullptr ? 0 : kBufferSize;
  *most_records = 0;
}

void take_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                 std::size_t /*size*/, std::size_t used) {
  count_activity({buffer, used});
  std::free(buffer);
  std::size_t dropped = 0;
  if (cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS && dropped > 0)
    ledger.drop();
}

/// A forked child has none of CUPTI's threads, and would wait for them.
void flush() {
  if (::getpid() == subscriber_pid) cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

void subscribe() {
  CUpti_SubscriberHandle subscriber{};
  // This fails if another profiler has CUPTI, whose buffers must then be left alone.
  if (cuptiSubscribe(&subscriber, on_call, nullptr) != CUPTI_SUCCESS) return;
  if (!ledger.open(kCuptiAgent, "") ||
      cuptiActivityRegisterCallbacks(lend_buffer, take_buffer) != CUPTI_SUCCESS) {
    cuptiUnsubscribe(subscriber);
    return;
  }
  for (const Listener& listener : kListeners) {
    cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, listener.call);
  }
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY);
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY2);
  cuptiActivityFlushPeriod(kFlushMilliseconds);
  subscriber_pid = ::getpid();
  std::atexit(flush);
}

}  // namespace
}  // namespace weft::gpu_agent

/// It reports success whatever happens, so that the program goes on.
// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name.
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  ::pthread_once(&once, weft::gpu_agent::subscribe);
  return 1;
}
