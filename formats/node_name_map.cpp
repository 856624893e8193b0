#include "formats/node_name_map.h"

#include <fmt/core.h>

#include "formats/format_error.h"
#include "formats/scanner.h"
#include "formats/text_file.h"
#include "model/text.h"

namespace weft::formats {
namespace {

/// A word processor or a wiki curls the quotes.
std::string_view read_name(Scanner line) {
  const std::string_view end = line.take("\"") ? "\"" : line.take("\u201C") ? "\u201D" : "#";
  return trimmed(line.rest().substr(0, line.rest().find(end)));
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
  require_text(contents);
  std::map<Guid, std::string> names;
  for_each_line(contents, [&](std::string_view text, std::size_t number) {
    Scanner line{text};
    if (line.rest().empty() || line.take("#")) return;
    const auto word = line.word();
    const auto guid = read_guid(word);
    if (!guid) {
      throw FormatError(number, fmt::format("'{:.30}' is not a GUID", word),
                        "write each line as 0x0002c90300a00010 \"name\", or begin it with #");
    }
    const auto name = read_name(line);
    if (valid_text(name) != name) {
      throw FormatError(number, "the name is not in UTF-8", "save the file as UTF-8");
    }
    if (!name.empty()) names.try_emplace(*guid, name);
  });
  return names;
}

}  // namespace weft::formats
