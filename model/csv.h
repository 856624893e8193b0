#pragma once

#include <string>
#include <string_view>

namespace weft {

/// Text as one cell of a CSV file. What a spreadsheet would run as a formula gets `'` in front, so
/// write numbers as they are.
std::string csv_cell(std::string_view text);

}  // namespace weft
