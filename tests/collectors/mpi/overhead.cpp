// Prints "CALLS<tab>BARE<tab>WRAPPED", in nanoseconds per call, for one rank that talks to itself.
// Batches through the agent and past it take turns, because speed drifts from run to run.

#include <dlfcn.h>
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

namespace {

struct Calls {
  decltype(&MPI_Irecv) irecv = MPI_Irecv;
  decltype(&MPI_Send) send = MPI_Send;
  decltype(&MPI_Wait) wait = MPI_Wait;
  decltype(&MPI_Iprobe) iprobe = MPI_Iprobe;
};

Calls bare_calls() {
  Dl_info file{};
  ::dladdr(::dlsym(RTLD_DEFAULT, "PMPI_Comm_rank"), &file);
  void* library = ::dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return {reinterpret_cast<decltype(&MPI_Irecv)>(::dlsym(library, "PMPI_Irecv")),
          reinterpret_cast<decltype(&MPI_Send)>(::dlsym(library, "PMPI_Send")),
          reinterpret_cast<decltype(&MPI_Wait)>(::dlsym(library, "PMPI_Wait")),
          reinterpret_cast<decltype(&MPI_Iprobe)>(::dlsym(library, "PMPI_Iprobe"))};
}

void exchange(const Calls& calls) {
  const double outgoing = 1;
  double incoming = 0;
  MPI_Request request{};
  calls.irecv(&incoming, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
  calls.send(&outgoing, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  calls.wait(&request, MPI_STATUS_IGNORE);
}

void probe(const Calls& calls) {
  int found = 0;
  calls.iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

void compare(const char* name, void (*round)(const Calls&), int calls_per_round) {
  constexpr int kBatches = 301;
  constexpr int kRounds = 1000;
  const auto time = [&](const Calls& calls) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kRounds; ++i) round(calls);
    const std::chrono::duration<double, std::nano> span = std::chrono::steady_clock::now() - start;
    return span.count() / kRounds / calls_per_round;
  };
  const Calls past_agent = bare_calls();
  std::vector<double> bare;
  std::vector<double> wrapped;
  for (int i = 0; i < kBatches; ++i) {
    bare.push_back(time(past_agent));
    wrapped.push_back(time({}));
  }
  std::ranges::sort(bare);
  std::ranges::sort(wrapped);
  std::printf("%s\t%.1f\t%.1f\n", name, bare[kBatches / 2], wrapped[kBatches / 2]);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  compare("Irecv, Send, Wait of 8 bytes", exchange, 3);
  compare("Iprobe", probe, 1);
  MPI_Finalize();
}
