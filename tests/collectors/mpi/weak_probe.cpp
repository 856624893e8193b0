// A program that uses MPI only if it finds one loaded. It calls twice: unbound, then bound.

#include <cstdio>

extern "C" [[gnu::weak]] int MPI_Sendrecv(int, int, int, int, int, int, int, int, int, int, int,
                                          int);

int main() {
  for (int round = 0; round < 2; ++round) {
    const bool worked =
        MPI_Sendrecv != nullptr && MPI_Sendrecv(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12) == 0;
    if (!worked) std::puts("no MPI");
  }
}
