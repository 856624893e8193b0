#pragma once

#include <vector>

#include "model/gpu_report.h"
#include "tools/sim/rank_work.h"

namespace weft::sim {

/// What the NCCL plugin, the CUPTI agent and NVML would say of a training job on one host: `blank`
/// with an activity for each. Its network bytes are the fabric's; the rest is made up to fit.
std::vector<GpuReport> make_up_gpu_reports(const RankPeriod& period, const GpuReport& blank,
                                           RankState state);

}  // namespace weft::sim
