#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/fabric_view.h"
#include "model/job_profile.h"

namespace weft::analysis {

/// The links, each by its lower end and in order, of the hosts' adapters and of the routes between
/// the pairs in `traffic`. With null for that, every host is taken to send to every other.
std::vector<PortIndex> links_used(const FabricLayout& layout, const Routes& routes,
                                  std::span<const std::string> hosts, const HostMatrix* traffic);

}  // namespace weft::analysis
