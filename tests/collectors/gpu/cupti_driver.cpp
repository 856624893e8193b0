// cupti-driver AGENT [TAPE]: a CUDA program's calls and activity records, made up or from a tape of
// recording/cupti_recorder.cpp. It takes the place of the functions of CUPTI that need a GPU; the
// real library still walks the buffers.

#include <cupti.h>
#include <dlfcn.h>

#include <bit>
#include <cstring>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>
#include <string>
#include <vector>

namespace {

CUpti_CallbackFunc listener = nullptr;
CUpti_BuffersCallbackRequestFunc lend_buffer = nullptr;
CUpti_BuffersCallbackCompleteFunc take_buffer = nullptr;
std::set<CUpti_CallbackId> enabled_calls;
std::set<CUpti_ActivityKind> enabled_kinds;
std::string records;
std::uint32_t correlation = 0;

/// Named as the runtime's functions are, whose frames are no call site.
extern "C" [[gnu::noinline]] void cudaCallDriver(
    CUpti_CallbackId id, const void* parameters) {  // NOLINT(readability-identifier-naming)
  CUresult result = CUDA_SUCCESS;
  CUpti_CallbackData call{
      .functionParams = parameters, .functionReturnValue = &result, .correlationId = ++correlation};
  for (const auto site : {CUPTI_API_ENTER, CUPTI_API_EXIT}) {
    call.callbackSite = site;
    if (enabled_calls.contains(id)) listener(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
  }
}

void record(const auto& activity) {
  if (enabled_kinds.contains(activity.kind))
    records.append(reinterpret_cast<const char*>(&activity), sizeof activity);
}

void record_copy(std::uint8_t way, std::uint64_t bytes, std::uint32_t call) {
  record(CUpti_ActivityMemcpy6{.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                               .copyKind = way,
                               .bytes = bytes,
                               .deviceId = 1,
                               .correlationId = call});
}

void run_program() {
  CUdeviceptr field = 0x10000;
  CUdeviceptr managed = 0x40000;
  const cuMemAlloc_v2_params allocation{&field, 6400};
  const cuMemAllocManaged_params managed_allocation{&managed, 64 << 10};
  const cuMemcpyHtoDAsync_v2_params upload{field + 150, &field, 200};
  const cuMemcpyDtoH_v2_params download{&field, field, 6400};
  const cuMemcpyPeer_params exchange{0x90000, nullptr, field + 6300, nullptr, 100};
  const cuMemFree_v2_params release{managed};

  cudaCallDriver(CUPTI_DRIVER_TRACE_CBID_cuInit, nullptr);
  cudaCallDriver(CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2, &allocation);
  cudaCallDriver(CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged, &managed_allocation);
  for (int step = 0; step < 3; ++step) {
    cudaCallDriver(CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoDAsync_v2, &upload);
    record_copy(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, 200, correlation);
  }
  cudaCallDriver(CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoH_v2, &download);
  record_copy(CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, 6400, correlation);
  cudaCallDriver(CUPTI_DRIVER_TRACE_CBID_cuMemcpyPeer, &exchange);
  record(CUpti_ActivityMemcpyPtoP4{.kind = CUPTI_ACTIVITY_KIND_MEMCPY2,
                                   .bytes = 100,
                                   .srcDeviceId = 1,
                                   .dstDeviceId = 2,
                                   .correlationId = correlation});
  // Rows 10 to 19 of 640 bytes, half of each, into memory that was mapped.
  const cuMemMap_params mapping{0x80000, 64 * 640};
  const CUDA_MEMCPY2D shape{.dstY = 10,
                            .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                            .dstDevice = mapping.ptr,
                            .dstPitch = 640,
                            .WidthInBytes = 320,
                            .Height = 10};
  const cuMemcpy2D_v2_params rows{&shape};
  cudaCallDriver(CUPTI_DRIVER_TRACE_CBID_cuMemMap, &mapping);
  cudaCallDriver(CUPTI_DRIVER_TRACE_CBID_cuMemcpy2D_v2, &rows);
  record_copy(CUPTI_ACTIVITY_MEMCPY_KIND_DTOD, 3200, correlation);
  // One whose call was never seen, and a migration that is reported after its memory was freed.
  record_copy(CUPTI_ACTIVITY_MEMCPY_KIND_DTOD, 5, 4711);
  cudaCallDriver(CUPTI_DRIVER_TRACE_CBID_cuMemFree_v2, &release);
  record(CUpti_ActivityUnifiedMemoryCounter3{
      .kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER,
      .counterKind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD,
      .value = 4096,
      .address = managed + 4096,
      .dstId = 1});
}

std::vector<std::uint64_t> words_in(std::istream& line) {
  return {std::istream_iterator<std::uint64_t>{line}, {}};
}

void replay_call(std::istream& line) {
  std::string name;
  CUpti_CallbackId id = 0;
  bool is_exit = false;
  int result = 0;
  std::size_t pointed = 0;
  line >> name >> id >> is_exit >> correlation >> result >> pointed;
  std::vector<std::uint64_t> words = words_in(line);
  if (pointed > 0) words[0] = std::bit_cast<std::uint64_t>(&words[words.size() - pointed]);
  const CUpti_CallbackData call{.callbackSite = is_exit ? CUPTI_API_EXIT : CUPTI_API_ENTER,
                                .functionParams = words.data(),
                                .functionReturnValue = &result,
                                .correlationId = correlation};
  if (enabled_calls.contains(id)) listener(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
}

void replay(std::ifstream tape) {
  for (std::string kind, rest; tape >> kind && std::getline(tape, rest);) {
    std::istringstream line{rest};
    if (kind == "call") replay_call(line);
    for (const std::uint64_t word : words_in(line))
      records.append(reinterpret_cast<const char*>(&word), sizeof word);
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc function, void*) {
  listener = function;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain,
                                CUpti_CallbackId id) {
  enabled_calls.insert(id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc lend,
                                           CUpti_BuffersCallbackCompleteFunc take) {
  lend_buffer = lend;
  take_buffer = take;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  enabled_kinds.insert(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityConfigureUnifiedMemoryCounter(CUpti_ActivityUnifiedMemoryCounterConfig*,
                                                       std::uint32_t) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushPeriod(std::uint32_t) { return CUPTI_SUCCESS; }

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, std::uint32_t, std::size_t* dropped) {
  *dropped = 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t) {
  std::uint8_t* buffer = nullptr;
  std::size_t size = 0;
  std::size_t most_records = 0;
  lend_buffer(&buffer, &size, &most_records);
  std::memcpy(buffer, records.data(), records.size());
  take_buffer(nullptr, 0, buffer, size, records.size());
  return CUPTI_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

int main(int argc, char** argv) {
  void* agent = argc >= 2 && cuInit(0) == CUDA_SUCCESS ? ::dlopen(argv[1], RTLD_NOW) : nullptr;
  if (agent == nullptr || reinterpret_cast<int (*)()>(::dlsym(agent, "InitializeInjection"))() != 1)
    return 1;
  argc == 2 ? run_program() : replay(std::ifstream{argv[2]});
}
