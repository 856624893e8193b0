#pragma once

#include <cstdint>

namespace weft::sim {

/// Bits that look random and follow from `value` alone: the finalizer of SplitMix64.
constexpr std::uint64_t scatter(std::uint64_t value) {
  value += 0x9e37'79b9'7f4a'7c15;
  value = (value ^ value >> 30) * 0xbf58'476d'1ce4'e5b9;
  value = (value ^ value >> 27) * 0x94d0'49bb'1331'11eb;
  return value ^ value >> 31;
}

/// The same, as a number from 0 to below 1.
constexpr double scattered_fraction(std::uint64_t value) {
  return static_cast<double>(scatter(value) >> 11) * 0x1p-53;
}

}  // namespace weft::sim
