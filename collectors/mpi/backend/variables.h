#pragma once

#include "collectors/mpi/backend/library.h"

// The MPI_T variables that are reported. Open and close them while the tool interface is open;
// any thread may call the rest at any time.

namespace weft::mpi {

/// Opens those of the safe performance variables, and of those that WEFT_MPI_VARIABLES names, that
/// this library has.
void open_variables();
void sample_variables();
void close_variables();

/// A variable of windows is their sum, and a counter keeps what the freed ones came to. Call these
/// just after the library has made the window, and before it frees it.
void watch_window(MPI_Win window);
void unwatch_window(MPI_Win window);

/// Enters the control variables that were not left at their defaults.
void record_controls();

}  // namespace weft::mpi
