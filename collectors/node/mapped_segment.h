#pragma once

#include "collectors/segment/reader/segment_view.h"

namespace weft::node {

using reader::BadSegment;

/// A rank's memory, mapped for reading.
class MappedSegment {
 public:
  /// Throws BadSegment unless every read is sure to succeed. The descriptor may then be closed.
  explicit MappedSegment(int file);
  MappedSegment(const MappedSegment&) = delete;
  MappedSegment& operator=(const MappedSegment&) = delete;
  ~MappedSegment();

  reader::SegmentView view() const {
    return reader::SegmentView{{static_cast<const std::byte*>(start_), size_}};
  }

 private:
  void* start_;
  std::size_t size_;
};

}  // namespace weft::node
