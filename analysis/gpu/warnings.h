#pragma once

#include <span>
#include <vector>

#include "analysis/gpu/communicators.h"

namespace weft::gpu {

/// Each kind of trouble once, however many communicators have it. docs/gpu.md gives the rules.
std::vector<Warning> find_warnings(std::span<const HostActivity> activities,
                                   const Communicators& communicators);

}  // namespace weft::gpu
