#pragma once

#include <cstdlib>

namespace weft::mpi {

/// Never null.
inline const char* environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

inline bool is_set(const char* name) { return *environment(name) != '\0'; }

}  // namespace weft::mpi
