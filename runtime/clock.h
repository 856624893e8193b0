#pragma once

#include "model/time.h"

namespace weft {

/// The wall clock. Programs read it here and pass it into the model and the analysis.
inline Time now() { return std::chrono::floor<Milliseconds>(std::chrono::system_clock::now()); }

}  // namespace weft
