#pragma once

#include <cstring>
#include <span>
#include <stdexcept>

#include "collectors/segment/layout.h"

namespace weft::reader {

class BadSegment : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A rank's memory, which must start aligned. Its owner may change any byte at any time, so
/// whatever is checked must be copied first.
class SegmentView {
 public:
  explicit SegmentView(std::span<const std::byte> bytes) : bytes_(bytes) {}

  /// Throws BadSegment if that is no place for a T.
  template <typename T>
  const T& at(std::size_t offset) const {
    if (offset > bytes_.size() || sizeof(T) > bytes_.size() - offset || offset % alignof(T) != 0) {
      throw BadSegment("a record lies outside it");
    }
    return *reinterpret_cast<const T*>(bytes_.data() + offset);
  }

  template <typename T>
  T copy(std::size_t offset) const {
    T value;
    std::memcpy(&value, &at<T>(offset), sizeof value);
    asm volatile("" ::: "memory");  // Or the compiler might read the original again.
    return value;
  }

 private:
  std::span<const std::byte> bytes_;
};

}  // namespace weft::reader
