#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "analysis/traffic/mesh_walk.h"

namespace weft::analysis {

/// Where traffic goes. A route that breaks off still loads the ports before the break.
/// It refers to its arguments, which must outlive it, and is for one thread at a time.
class Paths {
 public:
  /// Along the forwarding tables.
  Paths(SwitchGraph& graph, const Routes& routes);
  /// For adaptive routing: over all the shortest paths, which a switch chooses among in proportion
  /// to what its ports sent. `sent` is by PortIndex, and NaN where it is unknown. lay() splits
  /// only a wide mesh finer than `grain`: other small parts take one path, drawn in the same
  /// proportions.
  Paths(SwitchGraph& graph, std::span<const double> sent, double grain = 0);

  bool adaptive() const { return splits_.has_value(); }
  const SwitchGraph& graph() const { return graph_; }

  /// The ports that traffic leaves by, each with the fraction that does. Good until the next call.
  std::span<const PortAmount> follow(PortIndex from, PortIndex to);

  /// A flow, by its place in a list, leaves by `port` after `before`, which is kNoPort at first.
  struct Hop {
    std::uint32_t flow;
    PortIndex before;
    PortIndex port;
  };
  /// Every hop of the flows along the tables, in no useful order. Good until the next call.
  /// For many flows it is several times faster than follow().
  std::span<const Hop> trace(std::span<const Flow> flows);
  /// As many as gain by it.
  static constexpr std::size_t kTracedAtOnce = 256;

  /// Adds to `loads` what each port carries. A mesh's pairs are never listed.
  void lay(const Traffic& traffic, SparseSums& loads, Turns* turns = nullptr);

 private:
  struct Exits {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  void spread(PortIndex from, PortIndex to);
  void lay_by_tables(std::span<const Flow> flows, SparseSums& loads, Turns* turns);
  void lay_by_last_switch(std::span<const Flow> flows, SparseSums& loads, Turns* turns);
  void lay_mesh(const Mesh& mesh, SparseSums& loads, Turns* turns);
  std::vector<Destination> destinations_of(const Mesh& mesh) const;
  void descend(const Destination& destination, double grain, SparseSums& loads, Turns* turns);
  void choose_exits(std::uint32_t ways, double pieces);

  SwitchGraph& graph_;
  std::optional<Tables> tables_;  ///< There is either this or the next.
  std::optional<Splits> splits_;
  MeshWalk mesh_walk_;
  std::vector<Hop> traced_;

  double grain_ = 0;
  double draw_ = 0;

  std::vector<PortAmount> hops_;
  /// What crosses each port between a first and a last switch, by the two.
  std::unordered_map<std::uint64_t, std::vector<PortAmount>> spreads_;
  SparseSums spreading_;

  // A descent goes in waves: what has reached switches moves on by one hop.
  SparseSums reached_;
  std::vector<PortAmount> arrivals_;  ///< The ports that it came by, for the turns.
  std::vector<PortAmount> departures_;
  std::vector<Exits> exits_;  ///< Each reached switch's part of departures_.
};

}  // namespace weft::analysis
