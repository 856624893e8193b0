#include <cstring>

#include "collectors/mpi/backend.h"
#include "collectors/mpi/backend/call.h"

using namespace weft::mpi;

namespace {
constinit Functions wrappers{};
}

bool weft_mpi_attach(void* (*find)(const char*), const char* version) {
  install_lifetime(wrappers);
  install_point_to_point(wrappers);
  install_requests(wrappers);
  install_collectives(wrappers);
  return load_library(find, version);
}

void* weft_mpi_wrapper(const char* name) {
#define WEFT_MATCH(function) \
  if (std::strcmp(name, "MPI_" #function) == 0) return reinterpret_cast<void*>(wrappers.function);
  WEFT_MPI_FUNCTIONS(WEFT_MATCH)
#undef WEFT_MATCH
  return nullptr;
}
