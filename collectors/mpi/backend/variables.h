#pragma once

// MPI_T performance variables. For one thread at a time.

namespace weft::mpi {

/// Opens the allowed variables that this library has. Call it just after MPI_Init.
void open_variables(int thread_level);

void sample_variables();

/// Call it before MPI_Finalize: afterwards Open MPI 4 crashes in MPI_T_finalize.
void close_variables();

}  // namespace weft::mpi
