#pragma once

#include <string>

namespace weft {

/// This machine's, as the kernel has it.
std::string host_name();

}  // namespace weft
