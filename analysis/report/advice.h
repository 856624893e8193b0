#pragma once

#include <optional>
#include <vector>

#include "analysis/report/job_file.h"
#include "model/job_report.h"

namespace weft::analysis {

/// What could make the job faster, as far as the data shows it: see docs/job-report.md for each
/// rule. `report` must have its judgement and its measures.
std::vector<Advice> advise(const JobFile& file, const std::optional<HostMatrix>& traffic,
                           const JobReport& report);

/// The switch that the host's first adapter is cabled to, if it is on the fabric.
std::optional<NodeIndex> leaf_of(const FabricLayout& layout, std::string_view host);

}  // namespace weft::analysis
