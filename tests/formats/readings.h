#pragma once

#include <string>
#include <string_view>

// All that a reader makes of a file, but for line numbers, as text to compare. Each recognises the
// file as `weft import` would, and throws if that fails or the file is refused.
namespace weft::formats::readings {

std::string topology(std::string_view saved);
std::string tables(std::string_view saved);
std::string jobs(std::string_view saved);
std::string names(std::string_view saved);
std::string thresholds(std::string_view saved);
std::string sweep(std::string_view saved);
std::string gpu_file(std::string_view saved);

}  // namespace weft::formats::readings
