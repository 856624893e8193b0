#include "model/report_traffic.h"

namespace weft {

NodeReport traffic_only(const NodeReport& report) {
  NodeReport traffic{.job = report.job,
                     .step = report.step,
                     .host = report.host,
                     .uid = report.uid,
                     .user = report.user,
                     .program = report.program,
                     .library = report.library,
                     .world_size = report.world_size,
                     .period = report.period,
                     .simulated = report.simulated,
                     .controls = report.controls,
                     .imported = report.imported};
  traffic.ranks.reserve(report.ranks.size());
  for (const RankActivity& rank : report.ranks) {
    traffic.ranks.push_back({.rank = rank.rank,
                             .state = rank.state,
                             .peers = rank.peers,
                             .collectives = rank.collectives,
                             .elapsed = rank.elapsed,
                             .has_gaps = rank.has_gaps});
  }
  return traffic;
}

}  // namespace weft
