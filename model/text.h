#pragma once

#include <string>
#include <string_view>

namespace weft {

/// Replaces NULs and whatever is not UTF-8 with U+FFFD. Job names and device descriptions can hold
/// any bytes, and neither JSON nor PostgreSQL can.
std::string valid_text(std::string_view bytes);

/// Changes only ASCII letters.
std::string lower_case(std::string_view text);

}  // namespace weft
