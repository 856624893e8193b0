#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/compression.h"

// The pieces of the stored formats: LEB128 integers, zigzag for signed ones, and sized bytes.

namespace weft::storage {

constexpr std::uint64_t zigzag(std::uint64_t value) { return value << 1 ^ (0 - (value >> 63)); }
constexpr std::uint64_t unzigzag(std::uint64_t value) { return value >> 1 ^ (0 - (value & 1)); }

class VarintWriter {
 public:
  void number(std::uint64_t value) {
    constexpr std::size_t kLongest = 10;
    char* out = room_for(kLongest);
    for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
    *out++ = static_cast<char>(value);
    size_ = out - buffer_.data();
  }

  /// A two's-complement value, which stays short when it is near zero on either side.
  void signed_number(std::uint64_t value) { number(zigzag(value)); }

  void bytes(std::string_view value) {
    number(value.size());
    append(value);
  }

  /// Without their length.
  void append(std::string_view value) { size_ += value.copy(room_for(value.size()), value.size()); }

  std::string_view written() const { return {buffer_.data(), size_}; }
  void clear() { size_ = 0; }

 private:
  char* room_for(std::size_t more) {
    if (size_ + more > buffer_.size()) buffer_.resize(2 * (size_ + more));
    return buffer_.data() + size_;
  }

  std::string buffer_;
  std::size_t size_ = 0;
};

/// Throws CorruptData rather than read past the end.
class VarintReader {
 public:
  explicit VarintReader(std::string_view in) : in_(in) {}

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !in_.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(in_.front());
      in_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    throw CorruptData("a number is cut short");
  }

  std::uint64_t signed_number() { return unzigzag(number()); }

  /// The length of a list whose items take at least a byte each.
  std::size_t count() {
    const std::uint64_t value = number();
    if (value > in_.size()) throw CorruptData("a list is longer than the data");
    return value;
  }

  std::string_view bytes() { return take(count()); }

  std::string_view take(std::size_t size) {
    if (size > in_.size()) throw CorruptData("some bytes are cut short");
    const std::string_view value = in_.substr(0, size);
    in_.remove_prefix(size);
    return value;
  }

  std::size_t bytes_left() const { return in_.size(); }

 private:
  std::string_view in_;
};

/// A stored value is a version byte and then a zstd frame.
inline std::string pack(char version, const VarintWriter& body, int level) {
  return version + compress(body.written(), level);
}

inline std::string unpack(char version, std::string_view stored) {
  constexpr std::size_t kLargestUnpacked = std::size_t{256} << 20;
  if (!stored.starts_with(version)) throw CorruptData("its format version is unknown");
  return decompress(stored.substr(1), kLargestUnpacked);
}

}  // namespace weft::storage
