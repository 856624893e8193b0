#pragma once

#include <cstdint>
#include <span>

// Joins what the program asked of the driver with what CUPTI says later that the GPU did. Any
// thread may call these, once the ledger is open.

namespace weft::gpu_agent {

/// One end of a copy.
struct Extent {
  std::uint64_t address = 0;  ///< 0 where the call gives none.
  std::uint64_t length = 0;   ///< From its first byte to its last; 0 if there are no gaps.
};

// In the program's thread, during its call.
void note_allocation(std::uint64_t address, std::uint64_t size, bool is_managed);
void note_free(std::uint64_t address);
void note_copy(std::uint32_t correlation, Extent source, Extent destination);

/// Counts the copies and migrations in a buffer of CUPTI's activity records.
void count_activity(std::span<std::uint8_t> buffer);

}  // namespace weft::gpu_agent
