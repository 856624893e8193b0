#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace weft::formats {

/// Undoes what editors, browsers and terminal logs do to a tool's output: a byte-order mark,
/// UTF-16, CR or CRLF line ends, no-break spaces and colour codes. Lines keep their numbers, and
/// bytes that are not UTF-8 stay as they are.
std::string plain_text(std::string_view saved);

/// Throws FormatError if plain_text() leaves NULs: it is binary, or in an encoding that is not
/// read.
void require_text(std::string_view saved);

/// Names the first line whose bytes are not UTF-8, if there is one.
std::optional<std::string> encoding_warning(std::string_view saved);

/// Without spaces and tabs at either end.
std::string_view trimmed(std::string_view text);

/// Calls `read` with each line of plain_text(saved), without its end, and its number from 1.
void for_each_line(std::string_view saved,
                   const std::function<void(std::string_view, std::size_t)>& read);

}  // namespace weft::formats
