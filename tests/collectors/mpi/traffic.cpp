// traffic SCENARIO [PATH]

#include "tests/collectors/mpi/traffic.h"

#include <unistd.h>

#include <cstdio>
#include <string_view>

namespace {

/// The library communicates inside these calls, and the program does not.
void file_output(const char* path) {
  MPI_File file{};
  const int rank = rank_in(MPI_COMM_WORLD);
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, rank * 4L, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  MPI_Barrier(MPI_COMM_WORLD);
}

void idle_until_exists(const char* path) {
  for (int found = 0; ::access(path, F_OK) != 0; ::usleep(20'000)) {
    MPI_Iprobe(MPI_ANY_SOURCE, 99, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  }
}

/// Leaves five messages waiting at each rank until the test lets it go on.
void hold(const char* release) {
  Buffer data{};
  for (int i = 0; i < 5; ++i) MPI_Send(data.data(), 2, MPI_INT, next_rank(), 0, MPI_COMM_WORLD);
  std::printf("rank %d is process %d\n", rank_in(MPI_COMM_WORLD), ::getpid());
  std::fflush(stdout);
  idle_until_exists(release);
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
  const int wanted = scenario == "threads" ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED;
  int level = 0;
  MPI_Init_thread(&argc, &argv, wanted, &level);
  MPI_Query_thread(&level);
  expect(level == wanted, "the thread level is the one asked for");

  if (scenario == "point-to-point") point_to_point();
  if (scenario == "completions") completions();
  if (scenario == "threads") threads();
  if (scenario == "collectives") collectives();
  if (scenario == "communicators") communicators();
  if (scenario == "errors") errors();
  if (scenario == "file") file_output(argv[2]);
  if (scenario == "hold") hold(argv[2]);

  if (rank_in(MPI_COMM_WORLD) == 0) std::puts("done");
  MPI_Finalize();
}
