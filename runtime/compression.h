#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace weft {

/// Bytes that should follow one of Weft's formats do not.
class CorruptData : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One zstd frame, with its size and a checksum.
std::string compress(std::string_view bytes, int level = 1);

/// Throws CorruptData, before allocating anything if the frame would unpack to more than `limit`.
std::string decompress(std::string_view frame, std::size_t limit);

}  // namespace weft
