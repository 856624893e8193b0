#pragma once

// The MPI_T variables that are reported. For one thread at a time, while the tool interface is
// open.

namespace weft::mpi {

/// Opens those of the safe performance variables, and of those that WEFT_MPI_VARIABLES names, that
/// this library has.
void open_variables();
void sample_variables();
void close_variables();

/// Enters the control variables that were not left at their defaults.
void record_controls();

}  // namespace weft::mpi
