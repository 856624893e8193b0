// nccl-driver PLUGIN VERSION RANK SIZE HOSTS: one process of a job, with NCCL's events and no GPU.
// It takes a command from each line of its input, and answers each with a line.

#include <sys/wait.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include "tests/collectors/gpu/nccl_events.h"

extern "C" int cuInit(unsigned flags);  // NOLINT(readability-identifier-naming)

namespace {

using weft::test::NcclRank;
namespace nccl = weft::test::nccl;

constexpr std::uint64_t kWorld = 0xfedc'ba98'7654'3210;

template <typename T = int>
T read() {
  T value{};
  std::cin >> value;
  return value;
}

class Driver {
 public:
  explicit Driver(char** arguments)
      : plugin_(arguments[1]),
        version_(std::stoi(arguments[2])),
        rank_(std::stoi(arguments[3])),
        size_(std::stoi(arguments[4])),
        hosts_(std::stoi(arguments[5])),
        world_(plugin_, version_, kWorld, rank_, size_, hosts_) {}

  void obey(const std::string& command) {
    if (command == "train") train(read());
    if (command == "broadcast") world_.nccl_call("Broadcast", 1000, "ncclFloat64", 1);
    if (command == "send") world_.point_to_point("Send", 500, "ncclBfloat16", read());
    if (command == "tree") world_.collective("AllReduce", 7, "Unknown", "TREE");
    if (command == "gather") world_.collective("AllGather", 100, "ncclInt8");
    if (command == "oddities") oddities();
    if (command == "context") std::cout << std::bit_cast<std::uint64_t>(world_.context);
    if (command == "relay") relay();
    if (command == "flood") flood();
    if (command == "threads") threads();
    if (command == "fork") fork_worker();
    if (command == "finalize") world_.finalize();
    if (command == "reload") world_ = NcclRank{plugin_, version_, kWorld + 1, rank_, size_, hosts_};
    if (command == "mask") std::cout << NcclRank::mask;
    if (command == "time") time_events();
    std::cout << std::endl;
  }

 private:
  /// All-reduces of 4 MiB, of which the proxy thread hears when they have long been stopped.
  void train(int steps) {
    const auto nanoseconds = read<std::uint64_t>();
    std::vector<void*> handles(steps);
    for (void*& handle : handles) handle = world_.collective("AllReduce", 1 << 20, "ncclFloat32");
    const int per_host = size_ / hosts_;
    std::jthread proxy{[&] {
      for (void* handle : handles) {
        const int chunks = 2 * (size_ - 1);
        const std::uint64_t chunk = (4 << 20) / size_;
        if (hosts_ > 1 && rank_ % per_host == per_host - 1)
          world_.transfer(handle, rank_, (rank_ + 1) % size_, true, chunks, chunk);
        if (hosts_ > 1 && rank_ % per_host == 0)
          world_.transfer(handle, rank_, (rank_ + size_ - 1) % size_, false, chunks, chunk);
        world_.run_kernel(handle, nanoseconds);
      }
    }};
  }

  /// None of these may count anything.
  void oddities() {
    const auto nothing = [](auto&) {};
    void* operation = world_.start(nccl::kProxyOperation, nullptr, [](auto& event) {
      event.proxy_operation = {.peer = 0, .is_send = 1};
    });
    world_.start(nccl::kProxyStep, operation, nothing);
    world_.stop(world_.stop(world_.start(nccl::kProxyStep, operation, nothing)));
    world_.record(operation, nccl::kStepSendWait, 99);
    world_.record(world_.start(nccl::kProxyStep, nullptr, nothing), nccl::kStepSendWait, 99);
    world_.transfer(nullptr, rank_, -1, true, 1, 99);
    world_.run_kernel(nullptr, 99);
    world_.stop(operation);
  }

  /// Sends for another process, with that one's context and a parent that means nothing here.
  void relay() {
    NcclRank other = world_;
    other.context = std::bit_cast<void*>(read<std::uint64_t>());
    const int sender = read();
    other.transfer(std::bit_cast<void*>(std::uint64_t{0xdead'0000'beef}), sender, read(), true, 3,
                   1000);
  }

  /// More kinds of call than a segment has room for.
  void flood() {
    for (int peer = 0; peer < 100'000; ++peer) world_.point_to_point("Recv", 1, "ncclInt8", peer);
  }

  /// Each thread makes a communicator, and all of them also use the first.
  void threads() {
    std::vector<std::jthread> workers;
    for (int i = 1; i <= 4; ++i) {
      workers.emplace_back([this, i] {
        NcclRank own{plugin_, version_, kWorld + 100 + i, 0, 1, 1};
        for (int call = 0; call < 2000; ++call) {
          own.collective("Reduce", call, "ncclInt8");
          void* handle = world_.collective("ReduceScatter", call, "ncclInt8");
          world_.transfer(handle, rank_, (rank_ + 1) % size_, true, 1, 10);
          world_.run_kernel(handle, 5);
        }
        own.finalize();
      });
    }
  }

  static void fork_worker() {
    const pid_t worker = ::fork();
    if (worker == 0) std::exit(0);
    ::waitpid(worker, nullptr, 0);
  }

  /// Prints the median nanoseconds from the start to the stop of each kind of event.
  void time_events() {
    const auto measure = [](const char* name, int events, auto act) {
      constexpr int kCalls = 50'000;
      std::vector<double> rounds(15);
      for (double& nanoseconds : rounds) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < kCalls; ++i) act(i);
        const std::chrono::duration<double, std::nano> taken =
            std::chrono::steady_clock::now() - start;
        nanoseconds = taken.count() / kCalls / events;
      }
      std::ranges::sort(rounds);
      std::cout << name << '=' << rounds[rounds.size() / 2] << ';';
    };
    measure("collective, with its call", 1,
            [&](int i) { world_.collective("AllReduce", 1 << i % 24, "ncclFloat32"); });
    measure("send, with its call", 1,
            [&](int i) { world_.point_to_point("Send", 1 << i % 8, "ncclInt8", i % size_); });
    measure("proxy operation", 1,
            [&](int i) { world_.transfer(nullptr, rank_, i % size_, true, 0, 0); });
    measure("proxy step, with its states", 8,
            [&](int i) { world_.transfer(nullptr, rank_, i % size_, true, 8, 1); });
  }

  const char* plugin_;
  int version_;
  int rank_;
  int size_;
  int hosts_;
  NcclRank world_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 6) return 2;
  cuInit(0);
  Driver driver{argv};
  for (std::string command; std::cin >> command;) driver.obey(command);
}
