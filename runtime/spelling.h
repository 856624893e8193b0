#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

/// How many letters must be added, removed or changed to make one of the other, whatever their
/// case.
std::size_t edit_distance(std::string_view a, std::string_view b);

/// The word that was most likely meant. There must be at least one.
const std::string& nearest(std::string_view typed, const std::vector<std::string>& words);

}  // namespace weft
