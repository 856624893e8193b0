#pragma once

#include <span>
#include <vector>

#include "analysis/traffic/paths.h"

namespace weft::analysis {

/// Scales flows until their sums agree with what the ports counted, by iterative proportional
/// fitting. Of all the ways to agree, that leads to the one nearest the flows as they were.
///
/// `background` is what other traffic, too large to fit flow by flow, puts on each port. It is
/// scaled too, port by port, and takes up whatever the flows cannot explain. It and `counted` are
/// by PortIndex; a port whose count is NaN constrains nothing.
void fit_flows(std::span<Flow* const> flows, Paths& paths, std::span<const double> counted,
               std::vector<double>& background);

}  // namespace weft::analysis
