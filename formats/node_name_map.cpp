#include "formats/node_name_map.h"

#include <fmt/core.h>

#include "formats/format_error.h"
#include "formats/scanner.h"
#include "formats/text_file.h"

namespace weft::formats {
namespace {

std::string_view read_name(Scanner line) {
  const char end = line.take("\"") ? '"' : '#';
  const auto name = line.rest().substr(0, line.rest().find(end));
  return name.substr(0, name.find_last_not_of(" \t") + 1);
}

/// Sixteen digits with no `0x` are hexadecimal, as ibnetdiscover prints them.
std::optional<Guid> read_guid(std::string_view word) {
  if (word.size() == 16) return parse_guid(word);
  Scanner digits{word};
  const auto value = digits.literal<std::uint64_t>();
  if (!value || !digits.rest().empty()) return std::nullopt;
  return Guid{*value};
}

}  // namespace

std::map<Guid, std::string> read_node_name_map(std::string_view contents) {
  std::map<Guid, std::string> names;
  for_each_line(contents, [&](std::string_view text, std::size_t number) {
    Scanner line{text};
    if (line.rest().empty() || line.take("#")) return;
    const auto word = line.word();
    const auto guid = read_guid(word);
    if (!guid) {
      throw FormatError(number, fmt::format("'{:.30}' is not a GUID", word),
                        "write each line as 0x0002c90300a00010 \"name\"");
    }
    if (const auto name = read_name(line); !name.empty()) names.try_emplace(*guid, name);
  });
  return names;
}

}  // namespace weft::formats
