#pragma once

// An interpreter's modules each have a scope of their own, so one may use the real MPI and another
// the stubs of a serial build. Where a call leads then depends on who makes it, and no slot can
// say. Any thread may use these.

namespace weft::mpi {

/// Null unless it has been remembered.
void* remembered_target(const void* slot, const void* caller);

/// Does nothing if there is no room.
void remember_target(const void* slot, const void* caller, void* target);

}  // namespace weft::mpi
