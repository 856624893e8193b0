// overhead [multiple]: for one rank that talks to itself, prints lines of a name, the nanoseconds
// that a call takes and those that the agent adds, and the same two in the tenth of the batches
// where the machine was quickest. Batches through the agent and past it take turns, because a
// shared machine's speed changes from moment to moment.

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
  decltype(&MPI_Sendrecv) sendrecv = MPI_Sendrecv;
  decltype(&MPI_Start) start = MPI_Start;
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
  load(calls.sendrecv, "PMPI_Sendrecv");
  load(calls.start, "PMPI_Start");
  load(calls.iprobe, "PMPI_Iprobe");
  return calls;
}

constexpr double kOutgoing = 1;
MPI_Comm copy{};
std::array<MPI_Request, 2> persistent{};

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

/// Each message is in another range of sizes than the last, which is the agent's worse case.
void mixed_sizes(const Calls& calls) {
  static constexpr std::array<double, 8> kMany{};
  std::array<double, 8> incoming{};
  for (const int count : {1, 4, 2, 8}) {
    MPI_Request request{};
    calls.irecv(incoming.data(), count, MPI_DOUBLE, 0, 0, copy, &request);
    calls.send(kMany.data(), count, MPI_DOUBLE, 0, 0, copy);
    calls.wait(&request, MPI_STATUS_IGNORE);
  }
}

void exchange(const Calls& calls) {
  double incoming = 0;
  calls.sendrecv(&kOutgoing, 1, MPI_DOUBLE, 0, 0, &incoming, 1, MPI_DOUBLE, 0, 0, copy,
                 MPI_STATUS_IGNORE);
}

void restart(const Calls& calls) {
  for (MPI_Request& request : persistent) calls.start(&request);
  for (MPI_Request& request : persistent) calls.wait(&request, MPI_STATUS_IGNORE);
}

void probe(const Calls& calls) {
  int found = 0;
  calls.iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

struct Batch {
  double bare = 0;
  double added = 0;
};

struct Case {
  const char* name;
  void (*round)(const Calls&);
  int calls_per_round;
  std::vector<Batch> batches;

  double time(const Calls& calls) const {
    constexpr int kRounds = 500;
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kRounds; ++i) round(calls);
    const std::chrono::duration<double, std::nano> span = std::chrono::steady_clock::now() - start;
    return span.count() / kRounds / calls_per_round;
  }
};

void print_medians(std::vector<Batch> batches) {
  for (const auto field : {&Batch::bare, &Batch::added}) {
    std::ranges::sort(batches, {}, field);
    std::printf("\t%.1f", batches[batches.size() / 2].*field);
  }
}

void compare(std::vector<Case> cases) {
  constexpr int kBatches = 1500;
  const Calls past_agent = bare_calls();
  for (int i = 0; i < kBatches; ++i) {
    for (Case& one : cases) {
      const double bare = one.time(past_agent);
      one.batches.push_back({bare, one.time({}) - bare});
    }
  }
  for (Case& one : cases) {
    std::printf("%s", one.name);
    print_medians(one.batches);
    std::ranges::sort(one.batches, {}, &Batch::bare);
    one.batches.resize(kBatches / 10);
    print_medians(one.batches);
    std::puts("");
  }
}

}  // namespace

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  double incoming = 0;
  MPI_Recv_init(&incoming, 1, MPI_DOUBLE, 0, 0, copy, &persistent.front());
  MPI_Send_init(&kOutgoing, 1, MPI_DOUBLE, 0, 0, copy, &persistent.back());
  compare({{"Isend, Recv, Wait", send_first, 3},
           {"Irecv, Send, Wait", receive_first, 3},
           {"The same, 8 to 64 bytes", mixed_sizes, 12},
           {"4 Irecv, 4 Isend, Waitall", halo, 9},
           {"Sendrecv", exchange, 1},
           {"2 Start, 2 Wait", restart, 4},
           {"Iprobe", probe, 1}});
  MPI_Finalize();
}
