// nccl_job SCENARIO RANK SIZE ID_FILE: one rank of a job whose traffic is known.
//   mix        each kind of call; then it prints what the kernel sent on each of its TCP sockets
//   straggler  all-reduces, to which rank 1 comes late
//   time       the microseconds of a call on the host, of a large all-reduce, or alone of an exchange

#include <linux/tcp.h>
#include <nccl.h>
#include <netinet/in.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

#define CHECK(call) \
  if (const int status = (call)) std::exit(std::fprintf(stderr, "%s: %d\n", #call, status) > 0)

namespace {

int rank;
int size;
ncclComm_t world;
cudaStream_t stream;
char* in;
char* out;

void join(const std::string& path) {
  ncclUniqueId id;
  if (rank == 0) {
    CHECK(ncclGetUniqueId(&id));
    std::ofstream{path}.write(id.internal, sizeof id);
  }
  while (!std::ifstream{path}.read(id.internal, sizeof id)) usleep(10'000);
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  config.commName = "world";
  CHECK(ncclCommInitRankConfig(&world, size, id, rank, &config));
}

void print_sockets() {
  for (int file = 0; file < 4096; ++file) {
    tcp_info info{};
    sockaddr_in own{};
    sockaddr_in peer{};
    socklen_t length = sizeof info;
    if (getsockopt(file, IPPROTO_TCP, TCP_INFO, &info, &length) != 0) continue;
    length = sizeof own;
    getsockname(file, reinterpret_cast<sockaddr*>(&own), &length);
    if (getpeername(file, reinterpret_cast<sockaddr*>(&peer), &length) != 0) continue;
    std::printf("socket %d %d %llu\n", ntohs(own.sin_port), ntohs(peer.sin_port),
                info.tcpi_bytes_sent - info.tcpi_bytes_retrans);
  }
}

void exchange(std::size_t bytes) {
  CHECK(ncclGroupStart());
  CHECK(ncclSend(in, bytes, ncclInt8, (rank + 1) % size, world, stream));
  CHECK(ncclRecv(out, bytes, ncclInt8, (rank + size - 1) % size, world, stream));
  CHECK(ncclGroupEnd());
}

void replay_graph(int times) {
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  CHECK(ncclAllReduce(in, out, 1 << 19, ncclFloat32, ncclSum, world, stream));
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&runnable, graph));
  for (int i = 0; i < times; ++i) CHECK(cudaGraphLaunch(runnable, stream));
  CHECK(cudaStreamSynchronize(stream));
  CHECK(cudaGraphExecDestroy(runnable));
  CHECK(cudaGraphDestroy(graph));
}

void mix() {
  for (int i = 0; i < 3; ++i)
    CHECK(ncclAllReduce(in, out, 1 << 20, ncclFloat32, ncclSum, world, stream));
  CHECK(ncclAllReduce(in, out, 256, ncclFloat16, ncclSum, world, stream));
  CHECK(ncclAllGather(in, out, 1 << 19, ncclBfloat16, world, stream));
  CHECK(ncclReduceScatter(in, out, 1 << 17, ncclFloat64, ncclSum, world, stream));
  CHECK(ncclBroadcast(in, out, 3 << 20, ncclUint8, 1, world, stream));
  CHECK(ncclReduce(in, out, 1 << 19, ncclInt32, ncclSum, 0, world, stream));
  exchange(300'000);
  CHECK(ncclAlltoAll(in, out, 10'000, ncclInt64, world, stream));
  replay_graph(3);

  ncclComm_t pair;
  CHECK(ncclCommSplit(world, rank / 2, rank, &pair, nullptr));
  CHECK(ncclAllReduce(in, out, 1 << 21, ncclFloat32, ncclSum, pair, stream));
  CHECK(cudaStreamSynchronize(stream));
  sleep(1);
  print_sockets();
  sleep(1);
  CHECK(ncclCommDestroy(pair));
}

void straggle() {
  for (int i = 0; i < 30; ++i) {
    if (rank == 1) usleep(20'000);
    CHECK(ncclAllReduce(in, out, 1 << 10, ncclFloat32, ncclSum, world, stream));
    CHECK(cudaStreamSynchronize(stream));
  }
}

void print_median(const char* name, int calls, bool waits, auto call) {
  std::vector<double> times(calls);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    call();
    if (waits) CHECK(cudaStreamSynchronize(stream));
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    if ((&time - times.data()) % 20 == 19) CHECK(cudaStreamSynchronize(stream));
  }
  std::ranges::sort(times);
  std::printf("%s %.3f\n", name, times[calls / 2]);
}

void time_calls() {
  const auto reduce = [](std::size_t bytes) {
    return [=] { CHECK(ncclAllReduce(in, out, bytes / 4, ncclFloat32, ncclSum, world, stream)); };
  };
  if (size == 1) return print_median("exchange", 50'000, true, [] { exchange(4096); });
  print_median("call", 300, false, reduce(4096));
  print_median("all-reduce", 15, true, reduce(64 << 20));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const std::string scenario = argv[1];
  rank = std::stoi(argv[2]);
  size = std::stoi(argv[3]);
  CHECK(cudaMalloc(&in, 64 << 20));
  CHECK(cudaMalloc(&out, 64 << 20));
  CHECK(cudaStreamCreate(&stream));
  join(argv[4]);
  if (scenario == "mix") mix();
  if (scenario == "straggler") straggle();
  if (scenario == "time") time_calls();
  CHECK(cudaStreamSynchronize(stream));
  CHECK(ncclCommDestroy(world));
}
