#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace weft {

/// The one lasting identity of a device: LIDs move and descriptions repeat.
struct Guid {
  std::uint64_t value = 0;

  auto operator<=>(const Guid&) const = default;
};

/// `0x` and 16 lower-case hex digits.
std::string to_string(Guid guid);

/// Reads 1 to 16 hex digits in either case, with or without `0x`.
std::optional<Guid> parse_guid(std::string_view text);

using Lid = std::uint16_t;
using PortNumber = std::uint8_t;

/// False for LID 0 (not yet assigned), and for the multicast and permissive LIDs.
constexpr bool is_unicast(Lid lid) { return lid >= 1 && lid <= 0xbfff; }

/// A port, by its node's GUID. A port's traffic is what leaves by it.
struct PortId {
  Guid guid;
  PortNumber port = 0;

  auto operator<=>(const PortId&) const = default;
};

/// `GUID/N`.
std::string to_string(PortId id);

}  // namespace weft

template <>
struct std::hash<weft::Guid> {
  std::size_t operator()(weft::Guid guid) const noexcept { return guid.value; }
};

template <>
struct std::hash<weft::PortId> {
  std::size_t operator()(weft::PortId id) const noexcept { return id.guid.value * 257 + id.port; }
};
