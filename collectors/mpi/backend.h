#pragma once

// What a back end exports to the shim.

extern "C" {

/// Called once, before MPI is initialised. `find` gives the address of one of the MPI library's
/// symbols, or null. `version` is what MPI_Get_library_version says. False if the back end cannot
/// serve this library.
[[gnu::visibility("default")]] bool weft_mpi_attach(void* (*find)(const char*),
                                                    const char* version);

/// The wrapper for a name like `MPI_Send`, or null.
[[gnu::visibility("default")]] void* weft_mpi_wrapper(const char* name);
}
