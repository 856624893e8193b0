#pragma once

#include <string>

#include "model/rollup.h"
#include "storage/port_block.h"

// Some ports' rollups of one window: see docs/formats/rollup-block.md.

namespace weft::storage {

class RollupBlockWriter {
 public:
  explicit RollupBlockWriter(Time start) : block_(start) {}

  /// In order of port. Peaks are kept to a ten-thousandth of the mean.
  void add(PortId port, const Rollup& rollup);

  bool empty() const { return block_.empty(); }
  std::string finish() const { return block_.finish(1); }

 private:
  PortBlockWriter block_;
  VarintWriter body_;
};

/// Sets the tallies of the `wanted` counters, and leaves the others. Throws CorruptData.
void decode_rollup(const PortBlock::Entry& entry, CounterMask wanted, Rollup& rollup);

}  // namespace weft::storage
