#include "collectors/mpi/backend/payload.h"

namespace weft::mpi {
namespace {

bool is_predefined(Type type) {
#ifdef OPEN_MPI
  int unused = 0;
  int combiner = MPI_UNDEFINED;
  real.Type_get_envelope(type, &unused, &unused, &unused, &combiner);
  return combiner == MPI_COMBINER_NAMED;
#else
  // The top bits of a handle tell. Asking would be a fatal error for a type with large counts.
  return key_of(type) >> 30 == key_of(MPI_BYTE) >> 30;
#endif
}

}  // namespace

Bytes TypeSizes::ask_library(Type type) {
  MPI_Count size = 0;
  if (real.Type_size_x(type, &size) != MPI_SUCCESS || size < 0) return 0;
  const std::uint64_t derived = key_of(type) << 8 | kDerived;
  if (place_of(type).load(std::memory_order_relaxed) != derived) {
    const bool lasts = static_cast<Bytes>(size) < kDerived && is_predefined(type);
    place_of(type).store(lasts ? key_of(type) << 8 | size : derived, std::memory_order_relaxed);
  }
  return size;
}

}  // namespace weft::mpi
