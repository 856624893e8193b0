#include "model/csv.h"

namespace weft {

std::string csv_cell(std::string_view text) {
  const auto start = text.find_first_not_of(" \t\r\n");
  const bool is_formula = start != std::string_view::npos && text.find_first_of("=+-@") == start;
  std::string cell = is_formula ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  // Some spreadsheets split at semicolons, and every managed switch has one in its name.
  return text.find_first_of(",;\"\t\r\n") == std::string_view::npos ? cell : '"' + cell + '"';
}

}  // namespace weft
