#pragma once

#include <algorithm>
#include <cstdint>

namespace weft::analysis {

/// Suspects adaptive routing when the forwarding tables keep failing to explain the counters and
/// the shortest paths succeed. Both are judged by Loads::misfit(). Trying both costs twice the
/// time, so it says when that is worth it.
class RoutingWatch {
 public:
  bool suspects_adaptive() const { return suspected_; }

  /// Call it once a pass, with the misfit of the model in use.
  bool wants_comparison(double misfit) {
    if (rest_ > 0) --rest_;
    return rest_ == 0 && (suspected_ ? misfit >= 0 : misfit > kPoorFit);
  }

  /// Returns whether the shortest paths are the better model for this pass.
  bool compare(double by_tables, double by_shortest_paths) {
    const bool adaptive = by_tables > kPoorFit && by_shortest_paths < by_tables / 2;
    dissent_ = adaptive == suspected_ ? 0 : dissent_ + 1;
    if (dissent_ == kPassesToTurn) {
      suspected_ = adaptive;
      dissent_ = 0;
    }
    // The longer a belief has stood, the less often it is doubted.
    pause_ = dissent_ == 0 ? std::min(pause_ + kPassesOfRest, kLongestRest) : 0;
    rest_ = pause_;
    return adaptive;
  }

 private:
  /// Where leaves have few uplinks, the tables can explain most of what went adaptively.
  static constexpr double kPoorFit = 0.025;
  /// The onset of traffic, or a reroute, spoils a pass or two.
  static constexpr std::uint32_t kPassesToTurn = 3;
  static constexpr std::uint32_t kPassesOfRest = 3;
  static constexpr std::uint32_t kLongestRest = 60;

  bool suspected_ = false;
  std::uint32_t dissent_ = 0;
  std::uint32_t pause_ = 0;
  std::uint32_t rest_ = 0;  ///< What is left of the pause.
};

}  // namespace weft::analysis
