#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "runtime/compression.h"

// The pieces of the stored formats: LEB128 integers, zigzag for signed ones, and sized bytes.

namespace weft::storage {

constexpr std::uint64_t zigzag(std::uint64_t value) { return value << 1 ^ (0 - (value >> 63)); }
constexpr std::uint64_t unzigzag(std::uint64_t value) { return value >> 1 ^ (0 - (value & 1)); }

static_assert(std::endian::native == std::endian::little, "words are copied as they are stored");

// A counter takes up to eight bytes, which are handled as one word and without a branch for each.
inline constexpr std::uint64_t kHighBits = 0x8080808080808080;

/// From 56 bits to seven in each byte.
constexpr std::uint64_t spread_bits(std::uint64_t bits) {
  bits = (bits & 0x000000000fffffff) | (bits & 0x00fffffff0000000) << 4;
  bits = (bits & 0x00003fff00003fff) | (bits & 0x0fffc0000fffc000) << 2;
  return (bits & 0x007f007f007f007f) | (bits & 0x3f803f803f803f80) << 1;
}

constexpr std::uint64_t gather_bits(std::uint64_t word) {
  word = (word & 0x007f007f007f007f) | (word >> 1 & 0x3f803f803f803f80);
  word = (word & 0x00003fff00003fff) | (word >> 2 & 0x0fffc0000fffc000);
  return (word & 0x000000000fffffff) | (word >> 4 & 0x00fffffff0000000);
}

class VarintWriter {
 public:
  void number(std::uint64_t value) {
    if (value < 0x80) {
      *room_for(1) = static_cast<char>(value);
      ++size_;
    } else {
      long_number(value);
    }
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
  void long_number(std::uint64_t value) {
    constexpr std::size_t kLongest = 10;
    char* out = room_for(kLongest);
    for (; value >> 56 != 0; value >>= 7) *out++ = static_cast<char>(value | 0x80);
    const std::size_t length = (std::bit_width(value) + 6) / 7;
    const std::uint64_t word = spread_bits(value) | kHighBits >> (72 - 8 * length);
    std::memcpy(out, &word, sizeof word);
    size_ = out + length - buffer_.data();
  }

  char* room_for(std::size_t more) {
    if (size_ + more > buffer_.size()) [[unlikely]]
      buffer_.resize(2 * (size_ + more));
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
    if (in_.empty() || (in_.front() & 0x80) != 0) return long_number();
    const auto value = static_cast<unsigned char>(in_.front());
    in_.remove_prefix(1);
    return value;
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
  std::uint64_t long_number() {
    std::uint64_t word = kHighBits;
    if (in_.size() >= sizeof word) std::memcpy(&word, in_.data(), sizeof word);
    if (const std::uint64_t ends = ~word & kHighBits; ends != 0) {
      in_.remove_prefix(std::countr_zero(ends) / 8 + 1);
      return gather_bits(word & (ends ^ (ends - 1)));
    }
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !in_.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(in_.front());
      in_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    throw CorruptData("a number is cut short");
  }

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
