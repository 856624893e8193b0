#pragma once

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "collectors/gpu/nccl/interface.h"

namespace weft::test {

namespace nccl = gpu_agent::nccl;

/// One rank of a communicator. It calls a profiler plugin as NCCL's src/plugin/profiler.cc does.
class NcclRank {
 public:
  NcclRank(const char* plugin, int version, std::uint64_t id, int rank, int size, int hosts)
      : library_(::dlopen(plugin, RTLD_NOW)), rank_(rank) {
    if (library_ == nullptr) std::abort();
    if (version == 4) {
      v4_ = static_cast<nccl::ProfilerV4*>(::dlsym(library_, "ncclProfiler_v4"));
      succeed(v4_->init(&context, &mask, "world", id, hosts, size, rank, nullptr));
    } else {
      v5_ = static_cast<nccl::ProfilerV5*>(::dlsym(library_, "ncclProfiler_v5"));
      succeed(v5_->init(&context, id, &mask, "world", hosts, size, rank, nullptr));
    }
  }

  void finalize() const {
    if (context != nullptr)
      succeed(v4_ != nullptr ? v4_->finalize(context) : v5_->finalize(context));
    ::dlclose(library_);
  }

  /// The call alone, as for a broadcast that a later NCCL batches with others.
  void* nccl_call(const char* function, std::size_t count, const char* type, int root) {
    return stop(start(nccl::kCollectiveCall, nullptr,
                      [&](auto& event) { event.collective_call = {function, count, type, root}; }));
  }

  /// Its handle is stopped already, and is the parent of what follows.
  void* collective(const char* function, std::size_t count, const char* type,
                   const char* algorithm = "RING") {
    return stop(start(nccl::kCollective, nccl_call(function, count, type, 0), [&](auto& event) {
      event.collective = {.function = function,
                          .count = count,
                          .datatype = type,
                          .channels = 2,
                          .algorithm = algorithm,
                          .protocol = "SIMPLE"};
    }));
  }

  void* point_to_point(const char* function, std::size_t count, const char* type, int peer) {
    void* call = stop(start(nccl::kPointToPointCall, nullptr, [](auto&) {}));
    return stop(start(nccl::kPointToPoint, call, [&](auto& event) {
      event.point_to_point = {.function = function, .datatype = type, .count = count, .peer = peer};
    }));
  }

  /// Every state of a step gives a size, and all but one give the step before's.
  void transfer(void* parent, int sender, int peer, bool is_send, int steps, std::uint64_t bytes) {
    void* operation = start(nccl::kProxyOperation, parent, [&](auto& event) {
      event.rank = sender;
      event.proxy_operation = {.pid = pid_, .peer = peer, .steps = steps, .is_send = is_send};
    });
    for (int i = 0; i < steps; ++i) {
      void* step = start(nccl::kProxyStep, operation, [](auto&) {});
      for (const int state : is_send ? std::array{8, 20, 9} : std::array{10, 11, 12})
        record(step, state, bytes);
      stop(step);
    }
    stop(operation);
  }

  void run_kernel(void* parent, std::uint64_t nanoseconds) {
    void* kernel =
        start(nccl::kKernelChannel, parent, [](auto& event) { event.kernel_channel = {0, 1000}; });
    record(kernel, nccl::kKernelChannelStop, 1000 + nanoseconds);
    stop(kernel);
  }

  void* start(nccl::EventType type, void* parent, auto fill) {
    void* handle = nullptr;
    const auto emit = [&](auto event, auto* profiler) {
      event.type = type;
      event.parent = parent;
      event.rank = rank_;
      fill(event);
      succeed(profiler->start_event(context, &handle, &event));
    };
    if ((__atomic_load_n(&mask, __ATOMIC_RELAXED) & type) == 0) return nullptr;
    v4_ != nullptr ? emit(nccl::EventV4{}, v4_) : emit(nccl::EventV5{}, v5_);
    return handle;
  }

  void* stop(void* handle) const {
    if (handle != nullptr) succeed((v4_ != nullptr ? v4_->stop_event : v5_->stop_event)(handle));
    return handle;
  }

  void record(void* handle, int state, std::uint64_t value) const {
    if (handle != nullptr)
      succeed((v4_ != nullptr ? v4_->record_state : v5_->record_state)(handle, state, &value));
  }

  static inline int mask = 0;
  void* context = nullptr;

 private:
  static void succeed(int result) {
    if (result != 0) std::abort();
  }

  void* library_;
  nccl::ProfilerV4* v4_ = nullptr;
  nccl::ProfilerV5* v5_ = nullptr;
  int rank_;
  pid_t pid_ = ::getpid();
};

}  // namespace weft::test
