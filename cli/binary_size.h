#pragma once

#include <cstdint>
#include <string>

namespace weft::cli {

/// `64 KiB` or `1.5 MiB`: in powers of two, as ranges of sizes are.
std::string binary_size(std::uint64_t bytes);

}  // namespace weft::cli
