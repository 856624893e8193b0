#pragma once

namespace weft::mpi {

/// The definition that a program would reach if the shim were not loaded, or null.
void* find_next(const char* name);

/// For a name that is only in modules' private scopes: the definition that code at `caller`
/// reaches, or else anybody's.
void* find_private(const char* name, const void* caller);

/// The handle of the library at that path from the shim's own folder, or null.
void* load_beside_shim(const char* path);

/// Whether one loaded file holds both addresses.
bool in_same_object(const void* one, const void* other);

}  // namespace weft::mpi
