#pragma once

#include <optional>
#include <vector>

#include "analysis/report/job_file.h"
#include "model/job_report.h"

namespace weft::analysis {

/// The faults on the job's paths through one fabric, the gravest first, and the changes to those
/// paths. They join the hosts that `traffic` has edges between or, without it, every two.
std::vector<Evidence> path_evidence(const JobFile& file, const FabricFile& fabric,
                                    const std::optional<HostMatrix>& traffic);

}  // namespace weft::analysis
