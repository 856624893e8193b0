#include "collectors/gpu/sites.h"

#include <dlfcn.h>
#include <execinfo.h>

#include <cstdio>
#include <cstdlib>
#include <span>
#include <utility>

#include "collectors/gpu/ledger.h"
#include "collectors/gpu/short_name.h"

#ifdef WEFT_HAS_LIBBACKTRACE
#include <backtrace.h>
#endif

namespace weft::gpu_agent {
namespace {

struct Frame {
  const char* file = nullptr;
  int line = 0;
  const char* function = nullptr;
};

pthread_mutex_t describing = PTHREAD_MUTEX_INITIALIZER;

std::string_view base_name(const char* path) {
  const char* slash = std::strrchr(path, '/');
  return slash == nullptr ? path : slash + 1;
}

/// The runtime is often linked into the program, and its header has inline wrappers.
bool is_runtime(const Frame& frame) {
  const std::string_view function = frame.function == nullptr ? "" : frame.function;
  const bool is_api = function.size() > 4 && function[4] >= 'A' && function[4] <= 'Z' &&
                      (function.starts_with("cuda") || function.starts_with("nccl"));
  return is_api || function.starts_with("__cudart") || function.starts_with("libcudart_static") ||
         (frame.file != nullptr && base_name(frame.file) == "cuda_runtime.h");
}

bool is_library(std::string_view module) {
  return module.starts_with("libcuda.") || module.starts_with("libcudart") ||
         module.starts_with("libcupti") || module.starts_with("libnccl") ||
         module.starts_with("libweft-") || module.starts_with("libc.so") ||
         module.starts_with("libpthread");
}

/// Null unless it is a C++ name; the caller frees it. A program with such names has the runtime
/// that can spell them out, though an interpreter keeps that out of the global scope.
char* demangled(const char* name) {
  if (!std::string_view{name}.starts_with("_Z")) return nullptr;
  using Demangle = char* (*)(const char*, char*, std::size_t*, int*);
  void* runtime = ::dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
  const auto demangle = reinterpret_cast<Demangle>(
      ::dlsym(runtime != nullptr ? runtime : RTLD_DEFAULT, "__cxa_demangle"));
  char* spelled = demangle == nullptr ? nullptr : demangle(name, nullptr, nullptr, nullptr);
  if (runtime != nullptr) ::dlclose(runtime);
  return spelled;
}

/// Fills a site with the frames that it is given, the nearest first.
class Description {
 public:
  explicit Description(SiteRecord& site) : site_(site) {}

  void add(void* address) {
    Dl_info found{};
    if (::dladdr(address, &found) == 0 || found.dli_fname == nullptr) return;
    const std::string_view module = base_name(found.dli_fname);
    if (is_library(module) || add_from_debug_data(address)) return;
    std::array<char, 128> place{};
    std::snprintf(place.data(), place.size(), "%.96s+%#tx", module.data(),
                  static_cast<char*>(address) - static_cast<char*>(found.dli_fbase));
    const char* symbol = found.dli_sname != nullptr ? found.dli_sname : symbol_;
    add(Frame{.function = symbol != nullptr ? symbol : place.data()});
  }

 private:
  bool add_from_debug_data([[maybe_unused]] void* address) {
    has_line_ = false;
    symbol_ = nullptr;
#ifdef WEFT_HAS_LIBBACKTRACE
    static backtrace_state* state = nullptr;
    const auto ignore = [](void*, const char*, int) {};
    if (state == nullptr) state = backtrace_create_state(nullptr, 0, ignore, nullptr);
    if (state == nullptr) return false;
    // A return address may already belong to the next line.
    const auto call = reinterpret_cast<std::uintptr_t>(address) - 1;
    const auto take_line = [](void* self, std::uintptr_t, const char* file, int line,
                              const char* function) {
      auto& description = *static_cast<Description*>(self);
      description.has_line_ = file != nullptr;
      if (file != nullptr) description.add(Frame{file, line, function});
      return 0;
    };
    const auto take_symbol = [](void* self, std::uintptr_t, const char* name, std::uintptr_t,
                                std::uintptr_t) {
      static_cast<Description*>(self)->symbol_ = name;
    };
    backtrace_pcinfo(state, call, take_line, ignore, this);
    if (!has_line_) backtrace_syminfo(state, call, take_symbol, ignore, this);
#endif
    return has_line_;
  }

  void add(Frame frame) {
    if (!has_site_ && is_runtime(frame)) return;
    if (frame.function == nullptr) frame.function = "";
    char* spelled = demangled(frame.function);
    if (spelled != nullptr) frame.function = shorten_name(spelled);
    if (std::exchange(has_site_, true)) {
      add_caller(frame);
    } else {
      segment::set_text(site_.file, frame.file == nullptr ? "" : frame.file);
      segment::set_text(site_.function, frame.function);
      site_.line = frame.line;
    }
    std::free(spelled);
  }

  void add_caller(const Frame& frame) {
    std::array<char, 160> line{};
    const char* separator = used_ == 0 ? "" : "\n";
    const std::size_t length =
        frame.file == nullptr
            ? std::snprintf(line.data(), line.size(), "%s%.80s", separator, frame.function)
            : std::snprintf(line.data(), line.size(), "%s%.80s (%.48s:%d)", separator,
                            frame.function, base_name(frame.file).data(), frame.line);
    if (used_ + length <= site_.callers.size())
      std::memcpy(&site_.callers[used_], line.data(), length);
    used_ += length;
  }

  SiteRecord& site_;
  bool has_site_ = false;
  bool has_line_ = false;
  const char* symbol_ = nullptr;
  std::size_t used_ = 0;  ///< Of the callers.
};

}  // namespace

Offset calling_site() {
  std::array<void*, 32> addresses{};
  const std::span stack{addresses.data(),
                        static_cast<std::size_t>(::backtrace(addresses.data(), addresses.size()))};
  std::uint64_t hash = 0;
  for (void* address : stack) hash = mix(hash, reinterpret_cast<std::uintptr_t>(address));
  return ledger.find_or_add<SiteRecord>({hash}, [&](SiteRecord& site) {
    const Exclusive exclusive{describing};
    Description description{site};
    for (void* address : stack) description.add(address);
  });
}

}  // namespace weft::gpu_agent
