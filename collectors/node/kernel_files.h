#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

// Files in /proc and /sys may vanish or refuse at any moment, so nothing here throws.

namespace weft::node {

/// As much of the file as `most` bytes. Empty if it cannot be read.
std::optional<std::string> read_kernel_file(const std::string& path, std::size_t most = 1 << 16);

/// Sorted, and none if it cannot be read.
std::vector<std::string> names_in(const std::string& directory);

}  // namespace weft::node
