#pragma once

#include <vector>

#include "model/gpu_report.h"
#include "storage/job_store.h"

namespace weft::gpu {
struct HostActivity;
}

namespace weft::storage {

/// Adds a live report to its job's totals. An import takes the place of any with its digest, and
/// changes nothing about its job, which it creates if there is none.
void store_gpu_report(Connection& sql, const GpuReport& report);

/// The live sources first.
std::vector<gpu::HostActivity> gpu_totals(Connection& sql, JobSerial job);

}  // namespace weft::storage
