#pragma once

#include "collectors/segment/layout.h"

// Asks the CUDA driver, if the program has loaded it. Each gives a DeviceRecord, or 0.

namespace weft::gpu_agent {

segment::Offset device_numbered(int ordinal);
/// That of this thread's context.
segment::Offset current_device();

}  // namespace weft::gpu_agent
