#pragma once

#include <span>
#include <vector>

#include "analysis/traffic/switch_graph.h"
#include "analysis/traffic/traffic.h"
#include "model/routes.h"

// How a switch chooses its exits. These refer to their arguments, which must outlive them, and are
// for one thread at a time.

namespace weft::analysis {

/// Traffic's last switch, and the ports that it leaves that by with their fractions.
struct Destination {
  SwitchIndex last = kNoSwitch;
  Lid lid = 0;
  std::vector<PortAmount> exits;
};

/// By the forwarding tables.
class Tables {
 public:
  Tables(const SwitchGraph& graph, const Routes& routes);

  /// kNoPort if the table is unknown, or names no link that is up.
  PortIndex exit(SwitchIndex at, Lid lid) const {
    return lid < tables_[at].size() ? graph_.numbered(at, tables_[at][lid]) : kNoPort;
  }

 private:
  const SwitchGraph& graph_;
  std::vector<std::span<const PortNumber>> tables_;  ///< By SwitchIndex.
};

/// By adaptive routing: among the ports that lead nearer, in proportion to what they sent.
class Splits {
 public:
  struct Way {
    PortIndex port;
    double fraction;
    double until;  ///< The fractions up to and with this one.
  };

  /// `sent` is by PortIndex, and NaN where it is unknown.
  Splits(const SwitchGraph& graph, std::span<const double> sent);

  /// For a number from SwitchGraph::ways(). Good until the next call.
  std::span<const Way> of(std::uint32_t ways) {
    if (ways >= places_.size() || places_[ways].size == 0) work_out(ways);
    return std::span{all_}.subspan(places_[ways].begin, places_[ways].size);
  }

 private:
  struct Place {
    std::uint32_t begin = 0;
    std::uint32_t size = 0;
  };

  void work_out(std::uint32_t ways);

  const SwitchGraph& graph_;
  std::vector<double> weights_;  ///< By PortIndex.
  std::vector<Place> places_;
  std::vector<Way> all_;
};

}  // namespace weft::analysis
