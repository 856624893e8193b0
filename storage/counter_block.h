#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "model/counters.h"
#include "storage/port_block.h"

// Some ports' samples, stored losslessly as columns: see docs/formats/counter-block.md.

namespace weft::storage {

class CounterBlockWriter {
 public:
  explicit CounterBlockWriter(Time start) : block_(start) {}

  /// One port's samples, in order of time. Ports come in order too.
  void add(std::span<const PortSample> samples);

  bool empty() const { return block_.empty(); }
  std::string finish(int compression_level = 1) const { return block_.finish(compression_level); }

 private:
  PortBlockWriter block_;
  VarintWriter body_;
  std::array<std::vector<std::uint64_t>, kCounterCount> steps_;
};

/// Keeps its buffers from one port to the next.
class SampleDecoder {
 public:
  /// Other counters than `wanted` come back as unknown, and cost next to nothing.
  explicit SampleDecoder(TimeRange range = {Time{}, kLatestTime},
                         CounterMask wanted = kAllCounters);

  /// Adds an entry's samples, as far as they lie within the range. Throws CorruptData, and has then
  /// added none.
  void add(const PortBlock::Entry& entry);

  /// All that were added since clear(), in order of time and with no time twice.
  std::span<const PortSample> samples();
  void clear() { samples_.clear(); }

 private:
  void add_single(VarintReader& in, const PortBlock::Entry& entry);
  void add_columns(VarintReader& in, const PortBlock::Entry& entry, std::size_t count);

  TimeRange range_;
  CounterMask wanted_;
  CounterMask needed_;  ///< With those that the wanted ones are predicted from.
  std::vector<PortSample> samples_;
  std::array<std::vector<std::uint64_t>, kCounterCount> steps_;
  std::vector<std::uint64_t> other_steps_;
};

}  // namespace weft::storage
