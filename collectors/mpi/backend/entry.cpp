#include "collectors/mpi/backend.h"
#include "collectors/mpi/backend/call.h"

using namespace weft::mpi;

namespace {
constinit Functions wrappers{};
}

bool weft_mpi_attach(void* (*find)(const char*), const char* version) {
#define WEFT_TIMED(name) WEFT_WRAP(counted, name, no_payload);
  WEFT_MPI_ONLY_TIMED(WEFT_TIMED)
#undef WEFT_TIMED
  WEFT_WRAP(quick, Iprobe, kAccounted<no_payload>);
  WEFT_WRAP(quick, Improbe, kAccounted<no_payload>);
  install_lifetime(wrappers);
  install_point_to_point(wrappers);
  install_requests(wrappers);
  install_collectives(wrappers);
  install_one_sided(wrappers);
  install_files(wrappers);
  return load_library(find, version);
}

void* weft_mpi_wrapper(const char* name) {
  return member_named(real, name) == nullptr ? nullptr : member_named(wrappers, name);
}
