#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft {

struct BytesPerSecond {
  double value = 0;

  auto operator<=>(const BytesPerSecond&) const = default;
};

/// The values are sent and stored: add to the end only.
enum class LinkSpeed : std::uint8_t {
  kUnknown,
  kSdr,
  kDdr,
  kQdr,
  kFdr10,
  kFdr,
  kEdr,
  kHdr,
  kNdr,
  kXdr
};

/// Like `HDR`; `unknown` for kUnknown.
std::string_view to_string(LinkSpeed speed);
std::optional<LinkSpeed> parse_link_speed(std::string_view name);

struct LinkRate {
  std::uint8_t lanes = 0;  ///< 1, 2, 4, 8 or 12; 0 when unknown.
  LinkSpeed speed = LinkSpeed::kUnknown;

  bool operator==(const LinkRate&) const = default;
};

/// Like `4x HDR`.
std::string to_string(LinkRate rate);

/// What one direction of a link can carry, after line encoding.
std::optional<BytesPerSecond> capacity(LinkRate rate);

}  // namespace weft
