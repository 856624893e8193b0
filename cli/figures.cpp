#include "cli/figures.h"

#include <fmt/core.h>

#include "cli/history.h"
#include "cli/terminal.h"
#include "model/wording.h"

namespace weft::cli {

std::string as_count(const Json& number) {
  return number.is_null() ? "-" : fmt::format("{:.0f}", number.number());
}

std::string as_percent(const Json& fraction) {
  return fraction.is_null() ? "-" : fmt::format("{:.0f}%", 100 * fraction.number());
}

std::string as_span(const Json& seconds) {
  return seconds.is_null() ? "-" : span_of(Seconds{seconds.number()});
}

std::string as_bytes(const Json& bytes) {
  return bytes.is_null() ? "-" : with_prefix(bytes.number(), "B");
}

void print_paragraph(std::string_view label, std::string_view text) {
  constexpr std::size_t kWidth = 88;
  do {
    std::size_t end = text.size() <= kWidth ? text.size() : text.rfind(' ', kWidth);
    if (end == std::string_view::npos) end = std::min(text.find(' '), text.size());
    print_line(fmt::format("  {:9} {}", label, text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
    label = "";
  } while (!text.empty());
}

}  // namespace weft::cli
