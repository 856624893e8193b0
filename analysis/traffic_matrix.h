#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "model/job_profile.h"

// Who sent how much to whom in one job, with collectives expanded. Edges are ordered by sender,
// receiver and kind. The result is empty if it would have more than `most_edges`.

namespace weft::analysis {

std::optional<TrafficMatrix> traffic_matrix(std::span<const NodeReport> reports,
                                            const MatrixShape& shape, std::size_t most_edges);

/// Ranks with the same number in different launches count as one.
std::optional<RankMatrix> rank_matrix(std::span<const NodeReport> reports, std::size_t most_edges);

/// Traffic within a host is an edge from the host to itself. Traffic to a rank whose host has not
/// reported is left out.
std::optional<HostMatrix> host_matrix(std::span<const NodeReport> reports, std::size_t most_edges);

}  // namespace weft::analysis
