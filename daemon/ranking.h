#pragma once

#include <unordered_map>
#include <vector>

#include "daemon/scopes.h"

namespace weft::daemon {

using PortSummaries = std::unordered_map<PortId, Summary>;

/// Groups the ports, and names the highest groups.
std::vector<web::Ranking::Row> rank(const PortSummaries& ports, Metric metric,
                                    const web::TopChoice& choice, Layouts& layouts);

}  // namespace weft::daemon
