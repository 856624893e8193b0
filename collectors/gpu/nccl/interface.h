#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>

// The parts of NCCL's profiler interface that Weft uses, in the layout of versions 4 and 5. NCCL
// ships no header for it. Every function returns 0 for success.

namespace weft::gpu_agent::nccl {

/// Each is a bit of the mask that turns it on.
enum EventType : std::uint16_t {
  kCollective = 1 << 1,
  kPointToPoint = 1 << 2,
  kProxyOperation = 1 << 3,
  kProxyStep = 1 << 4,
  kKernelChannel = 1 << 6,
  kCollectiveCall = 1 << 9,  ///< From version 5, as is the next.
  kPointToPointCall = 1 << 10,
};

/// A step's bytes have been handed to the network. Its other states repeat an earlier step's size.
inline constexpr int kStepSendWait = 9;
inline constexpr int kKernelChannelStop = 22;

struct CollectiveCall {
  const char* function;
  std::size_t count;
  const char* datatype;
  int root;
  void* stream;
  bool is_captured;  ///< Into a CUDA graph, each of whose launches then schedules it.
};

struct PointToPointCall {
  const char* function;
  std::size_t count;
  const char* datatype;
  void* stream;
  bool is_captured;
};

struct Collective {
  std::uint64_t sequence;
  const char* function;
  const void* send_buffer;
  void* receive_buffer;
  std::size_t count;
  int root;
  const char* datatype;
  std::uint8_t channels;
  std::uint8_t warps;
  const char* algorithm;
  const char* protocol;
};

struct PointToPoint {
  const char* function;
  void* buffer;
  const char* datatype;
  std::size_t count;
  int peer;
  std::uint8_t channels;
};

struct ProxyOperation {
  pid_t pid;
  std::uint8_t channel;
  int peer;
  int steps;
  int chunk_size;
  int is_send;
};

struct KernelChannel {
  std::uint8_t channel;
  std::uint64_t started;  ///< In nanoseconds, on the GPU's clock.
};

/// The versions differ only in the width of the type.
template <typename Type>
struct Event {
  Type type;
  void* parent;
  int rank;
  union {
    CollectiveCall collective_call;
    PointToPointCall point_to_point_call;
    Collective collective;
    PointToPoint point_to_point;
    ProxyOperation proxy_operation;
    KernelChannel kernel_channel;
  };
};

using EventV4 = Event<std::uint8_t>;
using EventV5 = Event<std::uint64_t>;

template <typename Init, typename Description>
struct Profiler {
  const char* name;
  Init* init;
  int (*start_event)(void* context, void** handle, Description* event);
  int (*stop_event)(void* handle);
  /// `value` is a step's bytes, or the time at which a kernel's channel stopped.
  int (*record_state)(void* handle, int state, std::uint64_t* value);
  int (*finalize)(void* context);
};

using ProfilerV4 = Profiler<int(void** context, int* mask, const char* name, std::uint64_t id,
                                int hosts, int size, int rank, void* logger),
                            EventV4>;
using ProfilerV5 = Profiler<int(void** context, std::uint64_t id, int* mask, const char* name,
                                int hosts, int size, int rank, void* logger),
                            EventV5>;

}  // namespace weft::gpu_agent::nccl
