// overhead [multiple]: prints "CALLS<tab>BARE<tab>WRAPPED", in nanoseconds per call, for one rank
// that talks to itself. Batches through the agent and past it take turns, because speed drifts from
// run to run.

#include <dlfcn.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <vector>

namespace {

struct Calls {
  decltype(&MPI_Irecv) irecv = MPI_Irecv;
  decltype(&MPI_Isend) isend = MPI_Isend;
  decltype(&MPI_Send) send = MPI_Send;
  decltype(&MPI_Recv) recv = MPI_Recv;
  decltype(&MPI_Wait) wait = MPI_Wait;
  decltype(&MPI_Waitall) waitall = MPI_Waitall;
  decltype(&MPI_Iprobe) iprobe = MPI_Iprobe;
};

Calls bare_calls() {
  Dl_info file{};
  ::dladdr(::dlsym(RTLD_DEFAULT, "PMPI_Comm_rank"), &file);
  void* library = ::dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  Calls calls;
  const auto load = [&]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(::dlsym(library, name));
  };
  load(calls.irecv, "PMPI_Irecv");
  load(calls.isend, "PMPI_Isend");
  load(calls.send, "PMPI_Send");
  load(calls.recv, "PMPI_Recv");
  load(calls.wait, "PMPI_Wait");
  load(calls.waitall, "PMPI_Waitall");
  load(calls.iprobe, "PMPI_Iprobe");
  return calls;
}

constexpr double kOutgoing = 1;
MPI_Comm copy{};

void send_first(const Calls& calls) {
  double incoming = 0;
  MPI_Request request{};
  calls.isend(&kOutgoing, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
  calls.recv(&incoming, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  calls.wait(&request, MPI_STATUS_IGNORE);
}

void receive_first(const Calls& calls) {
  double incoming = 0;
  MPI_Request request{};
  calls.irecv(&incoming, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
  calls.send(&kOutgoing, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  calls.wait(&request, MPI_STATUS_IGNORE);
}

void halo(const Calls& calls) {
  std::array<double, 4> incoming{};
  std::array<MPI_Request, 8> requests{};
  for (int i = 0; i < 4; ++i) calls.irecv(&incoming[i], 1, MPI_DOUBLE, 0, i, copy, &requests[i]);
  for (int i = 0; i < 4; ++i) calls.isend(&kOutgoing, 1, MPI_DOUBLE, 0, i, copy, &requests[4 + i]);
  calls.waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);
}

void probe(const Calls& calls) {
  int found = 0;
  calls.iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

void compare(const char* name, void (*round)(const Calls&), int calls_per_round) {
  constexpr int kBatches = 1001;
  constexpr int kRounds = 500;
  const auto time = [&](const Calls& calls) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kRounds; ++i) round(calls);
    const std::chrono::duration<double, std::nano> span = std::chrono::steady_clock::now() - start;
    return span.count() / kRounds / calls_per_round;
  };
  const Calls past_agent = bare_calls();
  std::vector<double> bare;
  std::vector<double> added;
  for (int i = 0; i < kBatches; ++i) {
    bare.push_back(time(past_agent));
    added.push_back(time({}) - bare.back());
  }
  std::ranges::sort(bare);
  std::ranges::sort(added);
  std::printf("%s\t%.1f\t%.1f\n", name, bare[kBatches / 2],
              bare[kBatches / 2] + added[kBatches / 2]);
}

}  // namespace

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  compare("Isend, Recv, Wait", send_first, 3);
  compare("Irecv, Send, Wait", receive_first, 3);
  compare("4 Irecv, 4 Isend, Waitall", halo, 9);
  compare("Iprobe", probe, 1);
  MPI_Finalize();
}
