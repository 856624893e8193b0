#include "formats/text_file.h"

#include <algorithm>

#include "formats/format_error.h"
#include "model/text.h"

namespace weft::formats {
namespace {

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const int tail = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xff80 >> tail) | (code >> (6 * tail)));
  for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> char32_t {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xfc00) == 0xd800 && at + 3 < bytes.size() && (unit(at + 2) & 0xfc00) == 0xdc00) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    append_utf8(text, code);
  }
  return text;
}

std::string without_decoration(std::string_view rest) {
  std::string text;
  text.reserve(rest.size());
  while (!rest.empty()) {
    std::size_t used = 1;
    if (rest[0] == '\r') {
      // A terminal log that passed through Windows has two CRs before each LF.
      const auto after = rest.find_first_not_of('\r');
      if (after != std::string_view::npos && rest[after] == '\n') used = after + 1;
      text += '\n';
    } else if (rest.starts_with("\xef\xbb\xbf")) {
      used = 3;
    } else if (rest.starts_with("\xc2\xa0")) {
      used = 2;
      text += ' ';
    } else if (rest.starts_with("\x1b[")) {
      used = std::min(rest.find_first_not_of("0123456789;?", 2), rest.size());
      if (used < rest.size() && rest[used] >= '@') ++used;
    } else {
      text += rest[0];
    }
    rest.remove_prefix(used);
  }
  return text;
}

}  // namespace

std::string plain_text(std::string_view saved) {
  const bool big_endian = saved.starts_with("\xfe\xff");
  if (big_endian || saved.starts_with("\xff\xfe")) {
    return without_decoration(from_utf16(saved, big_endian));
  }
  return without_decoration(saved);
}

void require_text(std::string_view saved) {
  for_each_line(saved, [](std::string_view line, std::size_t number) {
    if (line.find('\0') == std::string_view::npos) return;
    throw FormatError(number,
                      "it has NUL bytes, so it is binary or in an encoding that is not read",
                      "save it as text in UTF-8");
  });
}

std::optional<std::string> encoding_warning(std::string_view saved) {
  std::optional<std::string> warning;
  for_each_line(saved, [&](std::string_view line, std::size_t number) {
    if (warning || valid_text(line) == line) return;
    warning = "line " + std::to_string(number) +
              ": some bytes are not UTF-8, and will show as \uFFFD; if an editor has changed the "
              "encoding, save the file as UTF-8";
  });
  return warning;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

void for_each_line(std::string_view saved,
                   const std::function<void(std::string_view, std::size_t)>& read) {
  const std::string text = plain_text(saved);
  std::size_t number = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const auto line = rest.substr(0, rest.find('\n'));
    read(line, ++number);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
}

}  // namespace weft::formats
