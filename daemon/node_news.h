#pragma once

#include <thread>

#include "daemon/labels.h"

namespace weft::daemon {

/// Follows up what weft-node has reported, on a thread of its own: gives adapters the hosts that
/// found them, and ends the jobs whose hosts have fallen silent. Looking once a second, rather than
/// at each report, renames a fabric a few times and not thousands when a cluster boots.
std::jthread follow_node_news(storage::Database& database, Labels& labels);

}  // namespace weft::daemon
