// A profiler plugin that writes NCCL's calls to the file in WEFT_TAPE, for nccl-replay. It keeps an
// event as words and knows none of its fields, so a replay also checks the plugin's idea of those.

#include <dlfcn.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <fstream>
#include <mutex>

#include "collectors/gpu/nccl/interface.h"
#include "tests/collectors/gpu/recording/nccl_tape.h"

namespace weft::test {
namespace {

using namespace gpu_agent::nccl;

constexpr int kAllButIdling = 0xfff & ~(1 << 5);

std::mutex mutex;
std::ofstream tape{std::getenv("WEFT_TAPE")};
std::uint64_t handles = 0;

std::string word(std::uint64_t value) {
  if (value > kFirstHandle && value <= kFirstHandle + handles)
    return '#' + std::to_string(value - kFirstHandle);
  const auto* text = std::bit_cast<const char*>(value);
  Dl_info module{};
  if (::dladdr(text, &module) == 0) return std::to_string(value);
  // What NCCL left unset may point anywhere.
  const std::string name{text, ::strnlen(text, 20)};
  const auto is_plain = [](char c) { return std::isalnum(c) != 0 || c == '_'; };
  return std::ranges::all_of(name, is_plain) ? '\'' + name : "0";
}

std::string word(void* handle) { return word(std::bit_cast<std::uint64_t>(handle)); }

void* new_handle() { return std::bit_cast<void*>(kFirstHandle + ++handles); }

int init_v4(void** context, int* mask, const char* name, std::uint64_t id, int hosts, int size,
            int rank, void* /*logger*/) {
  const std::lock_guard lock{mutex};
  *context = new_handle();
  *mask = kAllButIdling;
  tape << "init " << word(*context) << ' ' << id << ' ' << hosts << ' ' << size << ' ' << rank
       << " '" << (name == nullptr ? "" : name) << std::endl;
  return 0;
}

int init_v5(void** context, std::uint64_t id, int* mask, const char* name, int hosts, int size,
            int rank, void* logger) {
  return init_v4(context, mask, name, id, hosts, size, rank, logger);
}

template <typename Event>
int start_event(void* context, void** handle, Event* event) {
  const std::lock_guard lock{mutex};
  EventWords words{};
  std::memcpy(words.data(), event, sizeof words);
  *handle = new_handle();
  tape << "start " << word(*handle) << ' ' << word(context);
  for (const std::uint64_t value : words) tape << ' ' << word(value);
  tape << '\n';
  return 0;
}

int stop_event(void* handle) {
  const std::lock_guard lock{mutex};
  tape << "stop " << word(handle) << '\n';
  return 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): NCCL fixes the signature.
int record_state(void* handle, int state, std::uint64_t* value) {
  const std::lock_guard lock{mutex};
  tape << "state " << word(handle) << ' ' << state;
  if (value != nullptr) tape << ' ' << *value;
  tape << '\n';
  return 0;
}

int finalize(void* context) {
  const std::lock_guard lock{mutex};
  tape << "finalize " << word(context) << std::endl;
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NCCL looks for these names.
extern "C" const ProfilerV4 ncclProfiler_v4{"Recorder", init_v4,      start_event<EventV4>,
                                            stop_event, record_state, finalize};
extern "C" const ProfilerV5 ncclProfiler_v5{"Recorder", init_v5,      start_event<EventV5>,
                                            stop_event, record_state, finalize};
// NOLINTEND(readability-identifier-naming)

}  // namespace weft::test
