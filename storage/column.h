#pragma once

#include <cstdint>
#include <span>

#include "storage/varint.h"

// The steps from each value of a counter to the next, as bit-packed errors of a prediction. The
// arithmetic wraps, so any values survive. See docs/formats/counter-block.md.

namespace weft::storage {

using Steps = std::span<const std::uint64_t>;

/// `guide` is empty, or as many steps of a counter that this one may be a multiple of.
void write_column(VarintWriter& out, Steps steps, Steps guide);

/// The first of the column's `count` steps fill `steps`, and the rest are passed over. Throws
/// CorruptData.
void read_column(VarintReader& in, std::size_t count, std::span<std::uint64_t> steps, Steps guide);

}  // namespace weft::storage
