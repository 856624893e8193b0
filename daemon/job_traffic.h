#pragma once

#include <span>

#include "model/fabric_view.h"
#include "model/job_query.h"
#include "web/history_routes.h"

namespace weft::daemon {

/// What the adapters of an ended job's hosts counted during its life, on all the fabrics. Empty if
/// nothing of that is stored. Throws Unavailable.
std::optional<JobSummary::Traffic> traffic_of(web::HistorySource& history,
                                              std::span<const FabricView> fabrics, const Job& job);

}  // namespace weft::daemon
