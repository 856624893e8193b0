#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/gpu/picture.h"

namespace weft::gpu {

/// Gives files that name no host the job's only one, if it has only one, and spells each host as
/// the job does. Do this before either of the others.
void settle_hosts(std::vector<HostActivity>& activities, const std::vector<std::string>& job_hosts);

Picture picture_of(std::span<const HostActivity> activities, const Selection& selection);

Origins origins_of(std::span<const HostActivity> activities, const Pair& pair);

}  // namespace weft::gpu
