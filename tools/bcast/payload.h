#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace weft::bcast {

/// The bytes depend on their offset and on `serial`, so misplaced and stale ones both show.
inline std::byte payload_byte(std::uint64_t serial, std::size_t offset) {
  const std::uint64_t word = (offset / 8 + 1) * 0x9e3779b97f4a7c15 + serial * 0xbf58476d1ce4e5b9;
  return static_cast<std::byte>((word ^ (word >> 32)) >> (offset % 8 * 8));
}

/// The root's buffer gets the payload, and any other a wrong value in every byte.
inline void prepare(std::span<std::byte> buffer, std::uint64_t serial, bool is_root) {
  const std::byte flip{is_root ? std::uint8_t{0} : std::uint8_t{0xff}};
  for (std::size_t at = 0; at < buffer.size(); ++at) buffer[at] = payload_byte(serial, at) ^ flip;
}

inline std::optional<std::size_t> first_wrong_byte(std::span<const std::byte> buffer,
                                                   std::uint64_t serial) {
  for (std::size_t at = 0; at < buffer.size(); ++at) {
    if (buffer[at] != payload_byte(serial, at)) return at;
  }
  return std::nullopt;
}

}  // namespace weft::bcast
