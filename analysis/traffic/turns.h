#pragma once

#include <vector>

#include "analysis/traffic/switch_graph.h"

namespace weft::analysis {

/// For chosen ports: how much of what each sends goes on by each port of the next switch.
class Turns {
 public:
  /// Chooses the ports for which `chosen(PortIndex)` holds, if they lead to a switch.
  template <typename Choice>
  Turns(const SwitchGraph& graph, Choice chosen) : rows_(graph.topology().port_count()) {
    std::size_t size = 0;
    for (PortIndex port = 0; port < rows_.size(); ++port) {
      if (graph.beyond(port) == kNoSwitch || !chosen(port)) continue;
      const auto exits = graph.ports(graph.beyond(port));
      rows_[port] = {static_cast<std::uint32_t>(size), exits.front()};
      size += exits.size();
    }
    amounts_.resize(size);
  }

  bool has(PortIndex from) const { return rows_[from].first_exit != kNoPort; }

  /// In these two, `from` must have been chosen, and `exit` must be a port of the next switch.
  void add(PortIndex from, PortIndex exit, double amount) {
    amounts_[place(from, exit)] += static_cast<float>(amount);
  }
  double amount(PortIndex from, PortIndex exit) const { return amounts_[place(from, exit)]; }

 private:
  struct Row {
    std::uint32_t start = 0;
    PortIndex first_exit = kNoPort;
  };

  std::size_t place(PortIndex from, PortIndex exit) const {
    return rows_[from].start + (exit - rows_[from].first_exit);
  }

  std::vector<Row> rows_;
  std::vector<float> amounts_;
};

}  // namespace weft::analysis
