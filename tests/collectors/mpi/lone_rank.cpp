// Rank 0 of stand_in_mpi.cpp's world. It sends to every rank in every way, and prints whether it
// can find MPI_Send_c and how many kilobytes of memory it has.

#include <dlfcn.h>
#include <mpi.h>

#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

#pragma weak MPI_Send_c

namespace {

/// Counted page by page, which the figure in `status` is not.
long resident_kilobytes() {
  std::ifstream memory{"/proc/self/smaps_rollup"};
  for (std::string word; memory >> word && word != "Rss:";) {
  }
  long kilobytes = 0;
  memory >> kilobytes;
  return kilobytes;
}

}  // namespace

int main() {
  MPI_Init(nullptr, nullptr);
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const std::vector<int> counts(size, 3);
  constexpr MPI_Win kWindow = 1;
  for (int peer = 0; peer < size; ++peer) {
    MPI_Send(nullptr, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
    MPI_Put(nullptr, 1, MPI_INT, peer, 0, 1, MPI_INT, kWindow);
    MPI_Get(nullptr, 1, MPI_SHORT, peer, 0, 1, MPI_SHORT, kWindow);
  }
  MPI_Alltoallv(nullptr, counts.data(), nullptr, MPI_INT, nullptr, nullptr, nullptr, MPI_INT,
                MPI_COMM_WORLD);
  MPI_Allreduce(nullptr, nullptr, 5, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  int failures = 0;
  // The first call is bound on its way, and the second is not.
  for (int round = 0; round < 2; ++round) {
    failures += MPI_Sendrecv(nullptr, 25, MPI_INT, 1, 0, nullptr, 0, MPI_INT, 11, 12,
                             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  const bool has_large_forms =
      MPI_Send_c != nullptr || ::dlsym(RTLD_DEFAULT, "PMPI_Recv_c") != nullptr;
  std::printf("%s %ld\n", has_large_forms ? "large" : "small", resident_kilobytes());
  MPI_Finalize();
  return failures;
}
