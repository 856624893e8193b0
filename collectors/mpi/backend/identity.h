#pragma once

#include <optional>

#include "collectors/segment/layout.h"

namespace weft::mpi {

/// Which job and launch this rank belongs to, from what its launcher left on this host. Empty if
/// there is no job id and nothing that the ranks could agree to make one from.
std::optional<segment::Identity> identify(int rank, int world_size, const char* library_version);

}  // namespace weft::mpi
