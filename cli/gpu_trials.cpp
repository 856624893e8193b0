#include "cli/gpu_trials.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <functional>
#include <thread>

#include "collectors/node/gpu/segment_reader.h"
#include "collectors/node/rank_socket.h"
#include "runtime/failure.h"

namespace weft::cli {
namespace {

constexpr int kAbsent = 3;
constexpr unsigned kPatienceSeconds = 120;

struct UniqueId {
  std::array<char, 128> bytes;
};

/// What a trial's processes share.
struct Board {
  UniqueId id;
  std::atomic<bool> has_id;
  std::atomic<bool> has_failed;
  std::array<char, 256> failure;
};

/// One of NVIDIA's, whose functions all return 0 for success.
class Library {
 public:
  explicit Library(const char* name) : handle_(::dlopen(name, RTLD_NOW)) {
    if (handle_ == nullptr) throw Unavailable(fmt::format("{} cannot be loaded", name));
  }

  template <typename... Arguments>
  void call(const char* name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(handle_, name));
    const int status = function == nullptr ? -1 : function(arguments...);
    if (status == 0) return;
    const std::string message = fmt::format("{} failed with status {}", name, status);
    if (std::string_view{name} == "cuInit") throw Unavailable("there is no GPU: " + message);
    throw std::runtime_error(message);
  }

 private:
  void* handle_;
};

/// Makes a context, and returns a buffer of kTrialBytes in it.
std::uint64_t start_cuda(const Library& cuda, int rank) {
  int count = 1;
  void* context = nullptr;
  std::uint64_t buffer = 0;
  cuda.call("cuInit", 0U);
  cuda.call("cuDeviceGetCount", &count);
  cuda.call("cuDevicePrimaryCtxRetain", &context, rank % std::max(count, 1));
  cuda.call("cuCtxSetCurrent", context);
  cuda.call("cuMemAlloc_v2", &buffer, kTrialBytes);
  return buffer;
}

using Program = std::function<void(int rank, Board& board)>;

[[noreturn]] void be_rank(const Program& program, int rank, Board& board) {
  ::alarm(kPatienceSeconds);
  try {
    program(rank, board);
  } catch (const std::exception& cause) {
    if (!board.has_failed.exchange(true))
      std::snprintf(board.failure.data(), board.failure.size(), "%s", cause.what());
    ::_exit(dynamic_cast<const Unavailable*>(&cause) != nullptr ? kAbsent : 1);
  }
  // The agents hand in their last counts as the process exits.
  std::exit(0);
}

void run_ranks(const Program& program, int ranks, const std::string& socket) {
  void* memory =
      ::mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "cannot share memory");
  const std::shared_ptr<Board> board{new (memory) Board{},
                                     [](Board* b) { ::munmap(b, sizeof *b); }};
  std::fflush(nullptr);
  std::vector<pid_t> children(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    if ((children[rank] = ::fork()) != 0) continue;
    ::setenv("WEFT_NODE_SOCKET", socket.c_str(), 1);
    ::setenv("WEFT_JOB_ID", "selftest", 1);
    ::unsetenv("WEFT_DISABLE");
    be_rank(program, rank, *board);
  }
  int failure = 0;
  for (const pid_t child : children) {
    int status = -1;
    if (child > 0) ::waitpid(child, &status, 0);
    if (failure == 0) failure = status;
  }
  if (failure == 0) return;
  if (WIFEXITED(failure) && WEXITSTATUS(failure) == kAbsent)
    throw Unavailable(board->failure.data());
  throw std::runtime_error(board->has_failed ? board->failure.data()
                                             : "the program crashed or hung");
}

/// Stands in for weft-node. A segment waits in the socket, and outlives its process.
gpu::Activity observe(const Program& program, int ranks) {
  std::string directory = "/tmp/weft-selftest-XXXXXX";
  if (::mkdtemp(directory.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot make " + directory);
  const std::shared_ptr<void> remover{nullptr, [&](void*) { ::rmdir(directory.c_str()); }};
  const node::RankSocket socket{directory + "/node.sock"};
  run_ranks(program, ranks, directory + "/node.sock");

  gpu::Activity activity;
  while (const auto caller = socket.accept()) {
    const auto greeting = node::read_greeting(caller->socket.get());
    if (!greeting || !node::GpuSegmentReader::recognises(greeting->segment.get())) continue;
    node::GpuSegmentReader reader{greeting->segment.get(), static_cast<std::uint32_t>(caller->pid),
                                  nullptr, [](const std::string&) { return std::nullopt; }};
    reader.collect(activity, RankState::kFinished);
  }
  return activity;
}

}  // namespace

gpu::Activity try_all_reduce(const std::string& plugin) {
  const auto program = [&](int rank, Board& board) {
    const std::string host = fmt::format("weft-selftest-{}", rank);
    for (const auto& [name, value] : {std::pair{"NCCL_PROFILER_PLUGIN", plugin.c_str()},
                                      {"NCCL_HOSTID", host.c_str()},
                                      {"NCCL_SOCKET_IFNAME", "lo"},
                                      {"NCCL_NET", "Socket"},
                                      {"NCCL_MNNVL_ENABLE", "0"},
                                      {"NCCL_ALGO", "Ring"},
                                      {"NCCL_PROTO", "Simple"},
                                      {"WEFT_GPU_TIMING", "1"}}) {
      ::setenv(name, value, 1);
    }
    const Library cuda{"libcuda.so.1"};
    const std::uint64_t buffer = start_cuda(cuda, rank);
    const Library nccl{"libnccl.so.2"};
    if (rank == 0) {
      nccl.call("ncclGetUniqueId", &board.id);
      board.has_id = true;
    }
    while (!board.has_id) {
      if (board.has_failed) return;
      std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
    constexpr int kFloat = 7;
    constexpr int kSum = 0;
    void* communicator = nullptr;
    nccl.call("ncclCommInitRank", &communicator, 2, board.id, rank);
    for (std::uint64_t i = 0; i < kTrialRepeats; ++i) {
      nccl.call("ncclAllReduce", buffer, buffer, kTrialBytes / sizeof(float), kFloat, kSum,
                communicator, static_cast<void*>(nullptr));
    }
    cuda.call("cuCtxSynchronize");
    nccl.call("ncclCommDestroy", communicator);
  };
  return observe(program, 2);
}

gpu::Activity try_copies(const std::string& agent) {
  const auto program = [&](int rank, Board& /*board*/) {
    ::setenv("CUDA_INJECTION64_PATH", agent.c_str(), 1);
    const Library cuda{"libcuda.so.1"};
    const std::uint64_t buffer = start_cuda(cuda, rank);
    std::vector<char> host(kTrialBytes);
    for (std::uint64_t i = 0; i < kTrialRepeats; ++i) {
      cuda.call("cuMemcpyHtoD_v2", buffer, host.data(), kTrialBytes);
      cuda.call("cuMemcpyDtoH_v2", host.data(), buffer, kTrialBytes);
    }
    cuda.call("cuCtxSynchronize");
  };
  return observe(program, 1);
}

}  // namespace weft::cli
