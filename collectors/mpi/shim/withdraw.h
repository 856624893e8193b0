#pragma once

namespace weft::mpi {

/// Takes back the shim's functions that the MPI library does not have, as if they had never been
/// exported. A program that is built for several versions of MPI, as mpi4py's wheels are, tests a
/// weak MPI_Send_c or looks it up, and must not find one that leads nowhere.
void withdraw_unless_found(void* (*find)(const char*));

}  // namespace weft::mpi
