#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "model/node_report.h"

namespace weft {

namespace gpu {
struct Activity;
}

/// What one source knows of one job's GPUs on one host. Successive live reports do not overlap.
struct GpuReport {
  JobKey job;
  std::string host;                  ///< Empty if an imported file names none.
  std::optional<std::uint32_t> uid;  ///< Vouched for by the kernel.
  std::string user;
  std::string program;
  TimeRange period;
  bool simulated = false;
  std::shared_ptr<const gpu::Activity> activity;  ///< Never null. See model/gpu/activity.h.
};

/// The step of the reports that network_report() makes, which are no MPI launch.
inline constexpr std::string_view kGpuStep = "gpu";

/// A live report's processes and measured network bytes, in the form that attribution takes. All
/// of a host's communicators share one report, so its ranks are numbered by a hash. Empty for an
/// import, and where there are no processes.
std::optional<NodeReport> network_report(const GpuReport& report);

}  // namespace weft
