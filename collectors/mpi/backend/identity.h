#pragma once

#include "collectors/segment/layout.h"

namespace weft::mpi {

/// Which job and launch this rank belongs to, from what its launcher left on this host. The job is
/// empty if there is no id and nothing that the ranks could agree to make one from.
segment::Header identify(int rank, int world_size, const char* library_version);

}  // namespace weft::mpi
