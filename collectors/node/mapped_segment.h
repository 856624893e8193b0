#pragma once

#include <cstring>
#include <stdexcept>

#include "collectors/segment/layout.h"

namespace weft::node {

class BadSegment : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A rank's memory, mapped for reading. Its owner may change any byte at any time, so whatever is
/// checked must be copied first.
class MappedSegment {
 public:
  /// Throws BadSegment unless every read is sure to succeed. The descriptor may then be closed.
  explicit MappedSegment(int file);
  MappedSegment(const MappedSegment&) = delete;
  MappedSegment& operator=(const MappedSegment&) = delete;
  ~MappedSegment();

  /// Throws BadSegment if that is no place for a T.
  template <typename T>
  const T& at(std::size_t offset) const {
    if (offset > size_ || sizeof(T) > size_ - offset || offset % alignof(T) != 0) {
      throw BadSegment("a record lies outside it");
    }
    return *reinterpret_cast<const T*>(static_cast<const std::byte*>(start_) + offset);
  }

  template <typename T>
  T copy(std::size_t offset) const {
    T value;
    std::memcpy(&value, &at<T>(offset), sizeof value);
    asm volatile("" ::: "memory");  // Or the compiler might read the original again.
    return value;
  }

 private:
  void* start_;
  std::size_t size_;
};

}  // namespace weft::node
