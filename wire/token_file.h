#pragma once

#include <string>
#include <string_view>

namespace weft::wire {

/// What a token file holds, without a byte-order mark or the space around it. Empty if that could
/// not be a header.
std::string token_in(std::string_view contents);

}  // namespace weft::wire
