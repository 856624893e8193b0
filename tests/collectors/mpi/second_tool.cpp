// Another PMPI tool, preloaded beside the agent.

#include <dlfcn.h>
#include <mpi.h>

#include <cstdio>

namespace {
int sends = 0;
}

/// Profilers wrap this to learn of new code, and the loader then takes them for the caller.
void* dlopen(const char* file, int mode) noexcept {
  // Volatile, so that this is no tail call.
  void* volatile handle =
      reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_NEXT, "dlopen"))(file, mode);
  return handle;
}

int MPI_Send(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
  ++sends;
  return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Finalize() {
  std::printf("the second tool saw %d sends\n", sends);
  return PMPI_Finalize();
}
