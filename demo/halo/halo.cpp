// The demo's real MPI program: heat spreads round a ring of ranks, a few steps a second.

#include <mpi.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;

constexpr int kHaloCells = 8192;
constexpr auto kPause = 250ms;

/// MPI's own waits spin, and would take a core from the rest of the demo.
void doze_until_done(int count, MPI_Request* requests) {
  int done = 0;
  while (MPI_Testall(count, requests, &done, MPI_STATUSES_IGNORE) == MPI_SUCCESS && done == 0) {
    std::this_thread::sleep_for(5ms);
  }
}

void step(std::vector<double>& cells, int left, int right) {
  std::vector<double> from_left(kHaloCells);
  std::vector<double> from_right(kHaloCells);
  std::array<MPI_Request, 4> requests{};
  MPI_Irecv(from_left.data(), kHaloCells, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(from_right.data(), kHaloCells, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(cells.data(), kHaloCells, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(cells.data(), kHaloCells, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, &requests[3]);
  doze_until_done(requests.size(), requests.data());
  for (int i = 0; i < kHaloCells; ++i) cells[i] = (from_left[i] + cells[i] + from_right[i]) / 3;
}

/// Reduced, so that all ranks stop after the same step.
double longest(double seconds) {
  MPI_Request request{};
  MPI_Iallreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD, &request);
  doze_until_done(1, &request);
  return seconds;
}

}  // namespace

int main(int argc, char** argv) {
  char* rest = nullptr;
  const double seconds = argc == 2 ? std::strtod(argv[1], &rest) : 0;
  if (!(seconds > 0) || *rest != '\0') {
    std::fputs("weft-demo-halo: no running time is given; run it as weft-demo-halo SECONDS\n",
               stderr);
    return 2;
  }
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  std::vector<double> cells(kHaloCells, rank == 0 ? 100.0 : 0.0);
  const double start = MPI_Wtime();
  int steps = 0;
  for (; longest(MPI_Wtime() - start) < seconds; ++steps) {
    step(cells, (rank + size - 1) % size, (rank + 1) % size);
    std::this_thread::sleep_for(kPause);
  }
  if (rank == 0)
    std::printf("%d steps on %d ranks, ending at %.2f degrees\n", steps, size, cells[0]);
  MPI_Finalize();
}
