#include "model/guid.h"

#include <fmt/core.h>

#include <charconv>

namespace weft {

std::string to_string(Guid guid) { return fmt::format("0x{:016x}", guid.value); }

std::string to_string(PortId id) { return fmt::format("{}/{}", to_string(id.guid), id.port); }

std::optional<Guid> parse_guid(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  if (text.size() > 16) return std::nullopt;
  Guid guid;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), guid.value, 16);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return guid;
}

}  // namespace weft
