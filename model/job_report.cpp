#include "model/job_report.h"

namespace weft {

std::string_view to_string(Evidence::Kind kind) {
  constexpr std::array kNames{"suffered", "caused", "fault", "reroute"};
  return kNames.at(std::size_t(kind));
}

std::string_view to_string(Advice::Kind kind) {
  constexpr std::array kNames{"off_fabric", "idle_rails",     "spread_placement",
                              "rank_order", "rank_imbalance", "tiny_messages"};
  return kNames.at(std::size_t(kind));
}

}  // namespace weft
