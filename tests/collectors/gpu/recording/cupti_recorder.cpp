// For CUDA_INJECTION64_PATH. It writes the driver's calls about memory, and CUPTI's buffers, to the
// file in WEFT_TAPE, for cupti-driver to replay:
//   call NAME ID IS_EXIT CORRELATION RESULT COUNT WORD...   its first four parameters, and then
//   COUNT
//                                                           words that the first one points to
//   buffer WORD...

#include <cupti.h>

#include <array>
#include <bit>
#include <cstring>
#include <fstream>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

namespace {

constexpr std::size_t kParameters = 4;

std::mutex mutex;
std::ofstream tape{std::getenv("WEFT_TAPE")};

void end_with(std::span<const std::uint64_t> words) {
  for (const std::uint64_t word : words) tape << ' ' << word;
  tape << std::endl;
}

void count_migrations() {
  constexpr auto kScope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES;
  std::array<CUpti_ActivityUnifiedMemoryCounterConfig, 2> counters{
      {{kScope, CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD, 0, 1},
       {kScope, CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH, 0, 1}}};
  cuptiActivityConfigureUnifiedMemoryCounter(counters.data(), counters.size());
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
}

void on_call(void* /*own*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId id,
             const void* data) {
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  const std::string_view name = call.functionName;
  const bool is_exit = call.callbackSite == CUPTI_API_EXIT;
  const bool starts = name == "cuInit" || name == "cuDevicePrimaryCtxRetain";
  if (!starts && !name.starts_with("cuMem") && !name.starts_with("cuGraphLaunch")) return;
  if (name == "cuDevicePrimaryCtxRetain" && !is_exit) count_migrations();

  const std::lock_guard lock{mutex};
  const std::size_t pointed = name.starts_with("cuMemAlloc")   ? sizeof(CUdeviceptr)
                              : name.starts_with("cuMemcpy2D") ? sizeof(CUDA_MEMCPY2D)
                              : name.starts_with("cuMemcpy3D") ? sizeof(CUDA_MEMCPY3D)
                                                               : 0;
  std::vector<std::uint64_t> words(kParameters + pointed / 8);
  std::memcpy(words.data(), call.functionParams, kParameters * 8);
  if (pointed > 0) std::memcpy(&words[kParameters], std::bit_cast<const void*>(words[0]), pointed);
  tape << "call " << name << ' ' << id << ' ' << is_exit << ' ' << call.correlationId << ' '
       << (is_exit ? *static_cast<const CUresult*>(call.functionReturnValue) : 0) << ' '
       << pointed / 8;
  end_with(words);
}

void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *size = 1 << 20;
  *buffer = static_cast<std::uint8_t*>(std::calloc(*size, 1));
  *most_records = 0;
}

void take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                 std::size_t /*size*/, std::size_t used) {
  const std::lock_guard lock{mutex};
  tape << "buffer";
  end_with({reinterpret_cast<const std::uint64_t*>(buffer), used / 8});
  std::free(buffer);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name.
extern "C" int InitializeInjection() {
  CUpti_SubscriberHandle subscriber{};
  cuptiSubscribe(&subscriber, on_call, nullptr);
  cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
  cuptiActivityRegisterCallbacks(lend_buffer, take_buffer);
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY);
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY2);
  std::atexit([] { cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); });
  return 1;
}
