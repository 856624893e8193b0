#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace weft::formats {

/// Undoes what editors, browsers and terminal logs do to a tool's output: a byte-order mark,
/// UTF-16, CR or CRLF line ends, no-break spaces and colour codes. Lines keep their numbers, and
/// bytes that are not UTF-8 stay as they are.
std::string plain_text(std::string_view saved);

/// Calls `read` with each line of plain_text(saved), without its end, and its number from 1.
void for_each_line(std::string_view saved,
                   const std::function<void(std::string_view, std::size_t)>& read);

}  // namespace weft::formats
