#pragma once

#include <vector>

#include "analysis/report/job_file.h"
#include "model/job_report.h"

namespace weft::analysis {

/// What the job suffered and caused, with all the episodes at one root as one item.
std::vector<Evidence> congestion_evidence(const JobFile& file);

}  // namespace weft::analysis
