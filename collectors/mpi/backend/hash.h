#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::mpi {

/// FNV-1a: the same on every host. Pass one result as the next seed to hash several parts.
inline std::uint64_t hash(std::span<const std::byte> bytes,
                          std::uint64_t seed = 0xcbf2'9ce4'8422'2325) {
  for (const std::byte byte : bytes) seed = (seed ^ std::uint64_t(byte)) * 0x100'0000'01b3;
  return seed;
}

}  // namespace weft::mpi
