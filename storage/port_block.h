#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/guid.h"
#include "model/time.h"
#include "storage/varint.h"

// What counter blocks and rollup blocks have in common: a time, and some bytes for each of some
// ports. See docs/formats/counter-block.md.

namespace weft::storage {

class PortBlockWriter {
 public:
  explicit PortBlockWriter(Time start);

  /// In order of port.
  void add(PortId port, std::string_view body);

  Time start() const { return start_; }
  bool empty() const { return empty_; }
  std::string finish(int compression_level) const;

 private:
  Time start_;
  VarintWriter out_;
  Guid last_guid_;
  bool empty_ = true;
};

/// A block that has been unpacked, and whose checksum holds.
class PortBlock {
 public:
  struct Entry {
    PortId port;
    Time start;             ///< The block's.
    std::string_view body;  ///< Lasts as long as the block, even if that is moved.
  };

  /// Has only the nodes from `first` to `last`. Throws CorruptData.
  explicit PortBlock(std::string_view stored, Guid first = {}, Guid last = {~std::uint64_t{0}});

  /// In order of port.
  std::span<const Entry> entries() const { return entries_; }

 private:
  std::unique_ptr<const std::string> bytes_;
  std::vector<Entry> entries_;
};

using PortEntries = std::span<const PortBlock::Entry* const>;

/// Visits each port in order, with its entries in the order of the blocks.
void merge_by_port(std::span<const std::span<const PortBlock::Entry>> blocks,
                   const std::function<void(PortEntries)>& visit);

}  // namespace weft::storage
