#pragma once

#include <functional>

#include "model/node_report.h"

namespace weft::analysis {

/// Takes a peer's world rank, and what was sent to it as a multiple of CollectiveTraffic::bytes.
using PeerVisitor = std::function<void(Rank peer, double multiple)>;

/// Visits the peers that `sender` sent to in a collective, by the algorithm that MPI libraries
/// commonly choose. No agent sees the real one, so the result's basis is `modelled`.
void expand_collective(const CollectiveTraffic& traffic, Rank sender, const PeerVisitor& visit);

}  // namespace weft::analysis
