// An MPI of no family that the agent knows. Its one call shows whether twelve arguments, some in
// registers and some on the stack, arrive as they were passed.

#include <cstdio>

extern "C" {

int PMPI_Get_library_version(char* version, int* length) {
  *length = std::snprintf(version, 32, "Homemade MPI 1.0");
  return 0;
}

int PMPI_Sendrecv(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k,
                  int l) {
  std::printf("%d %d %d %d %d %d %d %d %d %d %d %d\n", a, b, c, d, e, f, g, h, i, j, k, l);
  return 0;
}

[[gnu::alias("PMPI_Sendrecv")]] decltype(PMPI_Sendrecv) MPI_Sendrecv;
}
