#include "wire/token_file.h"

#include <algorithm>

namespace weft::wire {

std::string token_in(std::string_view contents) {
  constexpr std::string_view kSpace = " \t\r\n";
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (contents.starts_with(kByteOrderMark)) contents.remove_prefix(kByteOrderMark.size());
  contents = contents.substr(0, contents.find_last_not_of(kSpace) + 1);
  contents.remove_prefix(std::min(contents.find_first_not_of(kSpace), contents.size()));
  const bool printable = std::ranges::all_of(contents, [](char c) { return c > ' ' && c <= '~'; });
  return printable ? std::string{contents} : "";
}

}  // namespace weft::wire
