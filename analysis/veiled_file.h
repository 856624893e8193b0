#pragma once

#include "analysis/report/job_file.h"
#include "model/job_veil.h"

namespace weft::analysis {

/// Puts stand-ins for the jobs that the veil hides. A report that is written from the file then has
/// no way to name them, in its fields or in its sentences.
void hide_other_jobs(JobFile& file, JobVeil& veil);

}  // namespace weft::analysis
