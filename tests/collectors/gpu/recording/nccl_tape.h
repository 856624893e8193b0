#pragma once

#include <array>
#include <cstdint>

// A tape has a line for each of NCCL's calls of a profiler plugin, in their order:
//   init CONTEXT ID HOSTS SIZE RANK NAME
//   start HANDLE CONTEXT WORD...
//   state HANDLE STATE [VALUE]
//   stop HANDLE
//   finalize CONTEXT
// A word is a number, a handle or context such as #7, or a pointer to text such as 'AllReduce.

namespace weft::test {

inline constexpr std::uint64_t kFirstHandle = 0x7a9e'0000'0000'0000;

/// As much as version 4's event has.
using EventWords = std::array<std::uint64_t, 13>;

}  // namespace weft::test
