#pragma once

#include "collectors/segment/layout.h"

namespace weft::mpi {

/// Makes the directory if need be, and in it an empty file for this rank. Returns its descriptor,
/// which the caller owns, or -1.
int create_profile_file(const char* directory, const segment::Header& header);

}  // namespace weft::mpi
