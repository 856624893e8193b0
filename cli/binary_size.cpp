#include "cli/binary_size.h"

#include <fmt/core.h>

#include <array>
#include <bit>

namespace weft::cli {

std::string binary_size(std::uint64_t bytes) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  const std::size_t unit = bytes == 0 ? 0 : (std::bit_width(bytes) - 1) / 10;
  return fmt::format("{:.4g} {}", double(bytes) / double(1ULL << 10 * unit), kUnits[unit]);
}

}  // namespace weft::cli
