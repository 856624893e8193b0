#pragma once

namespace weft::mpi {

/// The definition that a program would reach if the shim were not loaded, or null.
void* find_next(const char* name);

/// The same for code at `caller`, which looks among its own libraries before others' private ones.
void* find_next(const char* name, const void* caller);

/// Whether all callers reach the same definition.
bool is_global(const char* name);

/// The handle of the library at that path from the shim's own folder, or null.
void* load_beside_shim(const char* path);

/// Whether one loaded file holds both addresses.
bool in_same_object(const void* one, const void* other);

}  // namespace weft::mpi
