#pragma once

#include "collectors/segment/layout.h"

namespace weft::gpu_agent {

/// A SiteRecord for the place where this thread's program called NVIDIA's libraries, or 0. It takes
/// microseconds. The first call also reads the program's debug data, which can take seconds.
segment::Offset calling_site();

}  // namespace weft::gpu_agent
