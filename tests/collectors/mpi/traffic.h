#pragma once

#include <mpi.h>

#include <array>

// Scenarios on four ranks, whose calls and bytes tests/e2e/test_mpi_counts.py knows.

inline constexpr int kRanks = 4;
inline constexpr int kRoom = 1024;
using Buffer = std::array<int, kRoom>;

inline int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}
inline int next_rank() { return (rank_in(MPI_COMM_WORLD) + 1) % kRanks; }
inline int previous_rank() { return (rank_in(MPI_COMM_WORLD) + kRanks - 1) % kRanks; }

/// Aborts the job unless the program sees what it should.
void expect(bool condition, const char* what);

void point_to_point();
void completions();
void threads();
void collectives();
/// With `between`, also an inter-communicator.
void communicators(bool between);
void files(const char* path);
void one_sided();
void neighbourhoods();
void additions();
void large_counts();
