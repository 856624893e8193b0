#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "analysis/traffic/forwarding.h"
#include "analysis/traffic/turns.h"

namespace weft::analysis {

/// Takes the traffic of many switches to many destinations. Forwarding goes by destination, so the
/// senders merge on the way and no pair needs a walk of its own. Neighbouring destinations travel
/// together, hop by hop, because they share cache lines in every table and mostly share their ways.
/// It refers to the graph, which must outlive it.
class MeshWalk {
 public:
  struct Trip {
    /// What each switch has to send. A destination takes its `fractions` entry of every one.
    std::span<const std::pair<SwitchIndex, double>> firsts;
    std::span<const Destination> destinations;  ///< In order of LID.
    std::span<const double> fractions;
    SparseSums& loads;
    Turns* turns;
  };

  explicit MeshWalk(SwitchGraph& graph) : graph_(graph), here_(graph.size()), next_(graph.size()) {}

  /// These add to the trip's loads and turns.
  void lay(const Trip& trip, const Tables& tables);
  void lay(const Trip& trip, Splits& splits);

 private:
  static constexpr std::size_t kBlock = 32;
  using Amounts = std::array<double, kBlock>;  ///< For each destination of a block.
  using Block = std::span<const Destination>;

  /// What has reached each switch after some number of hops.
  struct Wave {
    explicit Wave(SwitchIndex size) : amounts(size), is_reached(size) {}

    Amounts& at(SwitchIndex index) {
      if (std::exchange(is_reached[index], 1) == 0) reached.push_back(index);
      return amounts[index];
    }
    void clear();

    std::vector<Amounts> amounts;
    std::vector<std::uint8_t> is_reached;
    std::vector<SwitchIndex> reached;
  };

  template <typename Forward>
  void walk(const Trip& trip, Forward forward);
  template <typename Visit>
  void each_run(SwitchIndex at, Block block, std::span<const double> amounts, Visit visit);
  void add_turns(Turns& turns, PortIndex port, double fraction, Block block,
                 std::span<const double> amounts, Splits& splits);

  SwitchGraph& graph_;
  Wave here_;
  Wave next_;
  std::vector<Splits::Way> ways_;
};

}  // namespace weft::analysis
