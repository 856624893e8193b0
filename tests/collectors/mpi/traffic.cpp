// traffic SCENARIO [PATH]

#include "tests/collectors/mpi/traffic.h"

#include <unistd.h>

#include <cstdio>
#include <string_view>
#include <thread>
#include <vector>

namespace {

/// Calls too quick and too many to time exactly, the last of which waits for rank 0. Each rank
/// prints how long it was in them by its own clock.
void bursts() {
  double in_mpi = 0;
  int item = 0;
  for (int round = 0; round < 3; ++round) {
    if (rank_in(MPI_COMM_WORLD) == 0) ::usleep(100'000);
    for (int i = 0; i < 5000; ++i) {
      const double start = MPI_Wtime();
      MPI_Bcast(&item, 1, MPI_INT, 0, i == 4999 ? MPI_COMM_WORLD : MPI_COMM_SELF);
      in_mpi += MPI_Wtime() - start;
    }
  }
  std::printf("%d %f\n", rank_in(MPI_COMM_WORLD), in_mpi);
}

/// So many calls that most need no clock, which the agent counts by a shorter way.
void talk_to_oneself(MPI_Comm comm) {
  Buffer out{};
  Buffer in{};
  const int self = rank_in(comm);
  std::array<MPI_Request, 2> persistent{};
  MPI_Recv_init(in.data(), 9, MPI_INT, self, 0, comm, &persistent.front());
  MPI_Send_init(out.data(), 5, MPI_INT, self, 0, comm, &persistent.back());
  for (int round = 0; round < 20'000; ++round) {
    std::array<MPI_Request, 2> requests{};
    auto& [receive, send] = requests;
    MPI_Isend(out.data(), round % 4, MPI_INT, self, 0, comm, &send);
    MPI_Recv(in.data(), 9, MPI_INT, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
    MPI_Wait(&send, MPI_STATUS_IGNORE);

    int done = 0;
    MPI_Irecv(in.data(), 9, MPI_INT, self, 0, comm, &receive);
    MPI_Test(&receive, &done, MPI_STATUS_IGNORE);
    MPI_Send(out.data(), 1, MPI_DOUBLE, self, 0, comm);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);

    MPI_Irecv(in.data(), 9, MPI_INT, self, 0, comm, &receive);
    MPI_Issend(out.data(), 4, MPI_INT, self, 0, comm, &send);
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);

    MPI_Sendrecv(out.data(), 3, MPI_INT, self, 0, in.data(), 9, MPI_INT, self, 0, comm,
                 MPI_STATUS_IGNORE);
    MPI_Startall(2, persistent.data());
    MPI_Waitall(2, persistent.data(), MPI_STATUSES_IGNORE);
    MPI_Send(out.data(), 1, MPI_INT, MPI_PROC_NULL, 0, comm);
    MPI_Recv(in.data(), 1, MPI_INT, MPI_PROC_NULL, 0, comm, MPI_STATUS_IGNORE);
  }
}

/// The first thread is well under way when any other begins.
void busy(std::size_t thread_count) {
  std::vector<MPI_Comm> comms(thread_count);
  for (MPI_Comm& comm : comms) MPI_Comm_dup(MPI_COMM_SELF, &comm);
  std::vector<std::jthread> others;
  for (std::size_t i = 1; i < thread_count; ++i) {
    others.emplace_back([comm = comms[i]] {
      ::usleep(10'000);
      talk_to_oneself(comm);
    });
  }
  talk_to_oneself(comms[0]);
}

void idle_until_exists(const char* path) {
  for (int found = 0; ::access(path, F_OK) != 0; ::usleep(20'000)) {
    MPI_Iprobe(MPI_ANY_SOURCE, 99, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  }
}

/// Leaves five messages waiting at each rank until the test lets it go on. If `blocked`, all but
/// rank 0 spend that time in one call.
void hold(const char* release, bool blocked) {
  Buffer data{};
  for (int i = 0; i < 5; ++i) MPI_Send(data.data(), 2, MPI_INT, next_rank(), 0, MPI_COMM_WORLD);
  std::printf("rank %d is process %d\n", rank_in(MPI_COMM_WORLD), ::getpid());
  std::fflush(stdout);
  if (rank_in(MPI_COMM_WORLD) == 0 || !blocked) idle_until_exists(release);
  if (blocked) MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 0; i < 5; ++i) {
    MPI_Recv(data.data(), 2, MPI_INT, previous_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

/// Bad arguments come back as errors, as they would without the agent.
void errors() {
  MPI_Comm comm{};
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  Buffer data{};
  expect(MPI_Send(data.data(), 1, MPI_DATATYPE_NULL, 0, 0, comm) != MPI_SUCCESS,
         "a bad type fails");
  expect(MPI_Send(data.data(), 1, MPI_INT, kRanks, 0, comm) != MPI_SUCCESS, "a bad rank fails");
  MPI_Comm_free(&comm);
}

}  // namespace

void expect(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "it is not so that %s\n", what);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char** argv) {
  const std::string_view scenario = argc > 1 ? argv[1] : "";
  const int wanted = scenario.ends_with("threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED;
  int level = 0;
  MPI_Init_thread(&argc, &argv, wanted, &level);
  MPI_Query_thread(&level);
  expect(level == wanted, "the thread level is the one asked for");

  if (scenario == "point-to-point") point_to_point();
  if (scenario == "completions") completions();
  if (scenario == "threads") threads();
  if (scenario == "collectives") collectives();
  if (scenario.ends_with("communicators")) communicators(scenario == "communicators");
  if (scenario == "errors") errors();
  if (scenario == "one-sided") one_sided();
  if (scenario == "neighbourhoods") neighbourhoods();
  if (scenario == "additions") additions();
  if (scenario == "large-counts") large_counts();
  if (scenario == "bursts") bursts();
  if (scenario == "busy" || scenario == "busy-threads") busy(scenario == "busy" ? 1 : 3);
  if (scenario == "files") files(argv[2]);
  if (scenario == "hold" || scenario == "block") hold(argv[2], scenario == "block");

  if (rank_in(MPI_COMM_WORLD) == 0) std::puts("done");
  MPI_Finalize();
}
