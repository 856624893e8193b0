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

void on_mapping(const CUpti_CallbackData& call) {
  const auto& parameters = parameters_of<cuMemMap_params>(call);
  if (has_succeeded(call)) note_allocation(parameters.ptr, parameters.size, false);
}

void on_free(const CUpti_CallbackData& call) {
  if (is_entering(call)) note_free(parameters_of<cuMemFree_v2_params>(call).dptr);
}

void on_copy(const CUpti_CallbackData& call) {
  cuMemcpy_params parameters{};
  std::memcpy(&parameters, call.functionParams, sizeof parameters);
  if (is_entering(call)) note_copy(call.correlationId, {parameters.src}, {parameters.dst});
}

void on_peer_copy(const CUpti_CallbackData& call) {
  const auto& parameters = parameters_of<cuMemcpyPeer_params>(call);
  if (is_entering(call))
    note_copy(call.correlationId, {parameters.srcDevice}, {parameters.dstDevice});
}

/// Where a 2D or 3D copy begins at one of its ends. An array has no address.
std::uint64_t address_of(CUmemorytype type, CUdeviceptr start, std::size_t offset) {
  return type == CU_MEMORYTYPE_DEVICE || type == CU_MEMORYTYPE_UNIFIED ? start + offset : 0;
}

template <typename Shape>
void on_shaped_copy(const CUpti_CallbackData& call) {
  const Shape* shape = parameters_of<const Shape*>(call);
  if (!is_entering(call)) return;
  if (shape == nullptr) return note_copy(call.correlationId, {}, {});
  const auto end = [&](CUmemorytype type, CUdeviceptr start, std::size_t x, std::size_t first_row,
                       std::size_t rows, std::size_t pitch) {
    return Extent{address_of(type, start, first_row * pitch + x),
                  (rows - 1) * pitch + shape->WidthInBytes};
  };
  // In rows, with those of the layers before and between.
  std::size_t from = shape->srcY;
  std::size_t to = shape->dstY;
  std::size_t read = shape->Height;
  std::size_t written = shape->Height;
  if constexpr (requires { shape->Depth; }) {
    from += shape->srcZ * shape->srcHeight;
    to += shape->dstZ * shape->dstHeight;
    read += (shape->Depth - 1) * shape->srcHeight;
    written += (shape->Depth - 1) * shape->dstHeight;
  }
  note_copy(
      call.correlationId,
      end(shape->srcMemoryType, shape->srcDevice, shape->srcXInBytes, from, read, shape->srcPitch),
      end(shape->dstMemoryType, shape->dstDevice, shape->dstXInBytes, to, written,
          shape->dstPitch));
}

/// A batch, a graph or a copy of an array gets a line but no object.
void on_other_copy(const CUpti_CallbackData& call) {
  if (is_entering(call)) note_copy(call.correlationId, {}, {});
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
    WEFT_ON(cuMemMap, on_mapping),
    WEFT_ON(cuMemUnmap, on_free),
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
    WEFT_ON_BOTH(cuMemcpy2D_v2, ptds, on_shaped_copy<CUDA_MEMCPY2D>),
    WEFT_ON_BOTH(cuMemcpy2DUnaligned_v2, ptds, on_shaped_copy<CUDA_MEMCPY2D>),
    WEFT_ON_BOTH(cuMemcpy2DAsync_v2, ptsz, on_shaped_copy<CUDA_MEMCPY2D>),
    WEFT_ON_BOTH(cuMemcpy3D_v2, ptds, on_shaped_copy<CUDA_MEMCPY3D>),
    WEFT_ON_BOTH(cuMemcpy3DAsync_v2, ptsz, on_shaped_copy<CUDA_MEMCPY3D>),
    WEFT_ON_BOTH(cuMemcpy3DPeer, ptds, on_shaped_copy<CUDA_MEMCPY3D_PEER>),
    WEFT_ON_BOTH(cuMemcpy3DPeerAsync, ptsz, on_shaped_copy<CUDA_MEMCPY3D_PEER>),
    WEFT_ON_BOTH(cuGraphLaunch, ptsz, on_other_copy),
};
#undef WEFT_ON_BOTH
#undef WEFT_ON
// clang-format on

void on_call(void* /*own*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API) return;
  const auto* listener = std::ranges::find(kListeners, id, &Listener::call);
  const auto listen = listener == kListeners.end() ? on_other_copy : listener->listen;
  listen(*static_cast<const CUpti_CallbackData*>(data));
}

/// Every way to copy is heard. One that was not would have the correlation id of the last that
/// was, and so its line.
bool is_heard(CUpti_CallbackId id) {
  const char* name = nullptr;
  return std::ranges::count(kListeners, id, &Listener::call) > 0 ||
         (cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS &&
          name != nullptr && std::string_view{name}.starts_with("cuMemcpy"));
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
  for (CUpti_CallbackId id = 1; id < CUPTI_DRIVER_TRACE_CBID_SIZE; ++id) {
    if (is_heard(id)) cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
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
