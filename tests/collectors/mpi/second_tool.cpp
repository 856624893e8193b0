// Another PMPI tool, preloaded beside the agent.

#include <mpi.h>

#include <cstdio>

namespace {
int sends = 0;
}

int MPI_Send(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
  ++sends;
  return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Finalize() {
  std::printf("the second tool saw %d sends\n", sends);
  return PMPI_Finalize();
}
