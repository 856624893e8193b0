#pragma once

#include <array>
#include <cstdint>
#include <span>

// The simulator lays out datagrams itself. The programs under test use libibmad's tables, and
// sharing those would hide a mistake made on both sides.

namespace weft::sim {

using Mad = std::array<std::uint8_t, 256>;
using Bytes = std::span<std::uint8_t>;

/// A big-endian field, placed as in the InfiniBand specification's tables.
struct Field {
  unsigned offset;  ///< In bits. A field must end within 64 bits of its first byte's start.
  unsigned bits;

  constexpr std::uint64_t maximum() const { return ~std::uint64_t{0} >> (64 - bits); }
  constexpr unsigned first_byte() const { return offset / 8; }
  constexpr unsigned end_byte() const { return (offset + bits + 7) / 8; }
  constexpr unsigned shift() const { return end_byte() * 8 - offset - bits; }
};

constexpr std::uint64_t get(std::span<const std::uint8_t> bytes, Field field) {
  std::uint64_t value = 0;
  for (unsigned i = field.first_byte(); i < field.end_byte(); ++i) value = value << 8 | bytes[i];
  return value >> field.shift() & field.maximum();
}

constexpr void put(Bytes bytes, Field field, std::uint64_t value) {
  std::uint64_t mask = field.maximum() << field.shift();
  value = value << field.shift() & mask;
  for (unsigned i = field.end_byte(); i-- > field.first_byte(); value >>= 8, mask >>= 8) {
    bytes[i] = static_cast<std::uint8_t>((bytes[i] & ~mask) | value);
  }
}

namespace mad {

inline constexpr Field kBaseVersion{0, 8};
inline constexpr Field kClass{8, 8};
inline constexpr Field kMethod{24, 8};
inline constexpr Field kIsResponse{24, 1};
inline constexpr Field kReturning{32, 1};
inline constexpr Field kStatus{33, 15};
inline constexpr Field kHopCount{56, 8};
inline constexpr Field kTransactionHigh{64, 32};
inline constexpr Field kTransactionLow{96, 32};
inline constexpr Field kAttribute{128, 16};
inline constexpr Field kModifier{160, 32};
inline constexpr Field kManagementKey{192, 64};

// Offsets in bytes.
inline constexpr std::size_t kHeaderSize = 24;
inline constexpr std::size_t kData = 64;  ///< In SMPs and performance management.
inline constexpr std::size_t kInitialPath = 128;
inline constexpr std::size_t kReturnPath = 192;

inline constexpr std::uint8_t kSubnetClass = 0x01;
inline constexpr std::uint8_t kAdministrationClass = 0x03;
inline constexpr std::uint8_t kPerformanceClass = 0x04;
inline constexpr std::uint8_t kDirectedClass = 0x81;

inline constexpr std::uint8_t kGet = 0x01;
inline constexpr std::uint8_t kSet = 0x02;
inline constexpr std::uint8_t kGetTable = 0x12;

inline constexpr std::uint16_t kClassPortInfo = 0x01;

enum class Status : std::uint16_t {
  kOk = 0,
  kBusy = 0x0001,
  kRedirect = 0x0002,
  kUnsupported = 0x000c,  ///< This method on this attribute.
  kBadValue = 0x001c,
  kNoRecords = 0x0300,
  kTooManyRecords = 0x0400,
  kInsufficientComponents = 0x0600,
};

constexpr bool is_smp(std::span<const std::uint8_t> packet) {
  return get(packet, kClass) == kSubnetClass || get(packet, kClass) == kDirectedClass;
}

/// Turns a request's header into its response's.
constexpr void mark_answered(Bytes request, Status status) {
  if (get(request, kMethod) == kSet) put(request, kMethod, kGet);
  put(request, kIsResponse, 1);
  put(request, kReturning, get(request, kClass) == kDirectedClass);
  put(request, kStatus, static_cast<std::uint16_t>(status));
}

}  // namespace mad
}  // namespace weft::sim
