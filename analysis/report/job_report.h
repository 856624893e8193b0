#pragma once

#include <functional>

#include "analysis/report/job_file.h"
#include "model/job_report.h"

namespace weft::analysis {

/// Empty for a job that is no longer on record.
using JobLookup = std::function<std::optional<Job>(const JobKey&)>;

/// The first of the file's fabrics is the one by which the job's placement is judged.
JobReport write_report(const JobFile& file, const JobLookup& find_culprit);

}  // namespace weft::analysis
