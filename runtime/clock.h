#pragma once

#include "model/time.h"

namespace weft {

/// The wall clock as it stood when the program started, plus the time since. A step of the system's
/// clock does not move it, so no two moments of a run get the same time and no interval is wrong.
/// Programs read it here and pass it into the model and the analysis.
Time now();

/// How far the system's clock has been stepped ahead of now(); negative if it was put back.
Milliseconds clock_step();

/// Makes now() jump by clock_step(), if that is forwards.
void follow_clock_step();

}  // namespace weft
