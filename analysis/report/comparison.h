#pragma once

#include "model/job_report.h"

namespace weft::analysis {

/// Why the second run took another time than the first.
Comparison compare_runs(const JobReport& a, const JobReport& b);

}  // namespace weft::analysis
