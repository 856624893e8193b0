#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/json.h"

// The API's numbers as people read them. Null is `-`.

namespace weft::cli {

std::string as_count(const Json& number);
std::string as_percent(const Json& fraction);
std::string as_span(const Json& seconds);
/// Like `1.23 GB`.
std::string as_bytes(const Json& bytes);

/// Lines for a ticket: `label`, and beside it the text, broken between words.
void print_paragraph(std::string_view label, std::string_view text);

}  // namespace weft::cli
