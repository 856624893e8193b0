#include "analysis/traffic/mesh_walk.h"

#include <algorithm>

namespace weft::analysis {
namespace {

void turn_to_hosts(Turns& turns, PortIndex port, const Destination& destination, double amount) {
  for (const auto& [exit, part] : destination.exits) turns.add(port, exit, amount * part);
}

}  // namespace

void MeshWalk::Wave::clear() {
  for (const SwitchIndex index : reached) {
    amounts[index] = {};
    is_reached[index] = 0;
  }
  reached.clear();
}

/// `forward(at, block, amounts)` moves on to next_ what has not arrived.
template <typename Forward>
void MeshWalk::walk(const Trip& trip, Forward forward) {
  for (std::size_t begin = 0; begin < trip.destinations.size(); begin += kBlock) {
    const Block block =
        trip.destinations.subspan(begin, std::min(kBlock, trip.destinations.size() - begin));
    for (const auto& [first, amount] : trip.firsts) {
      Amounts& amounts = here_.at(first);
      for (std::size_t i = 0; i < block.size(); ++i)
        amounts[i] = amount * trip.fractions[begin + i];
    }
    for (std::size_t hop = 0; hop < kLongestPath && !here_.reached.empty(); ++hop) {
      for (std::size_t i = 0; i < block.size(); ++i) {
        const double arrived = std::exchange(here_.amounts[block[i].last][i], 0);
        for (const auto& [exit, part] : block[i].exits) trip.loads.add(exit, arrived * part);
      }
      for (const SwitchIndex at : here_.reached) forward(at, block, here_.amounts[at]);
      here_.clear();
      std::swap(here_, next_);
    }
    here_.clear();
  }
}

void MeshWalk::lay(const Trip& trip, const Tables& tables) {
  walk(trip, [&](SwitchIndex at, Block block, const Amounts& amounts) {
    for (std::size_t i = 0; i < block.size(); ++i) {
      const PortIndex exit = amounts[i] > 0 ? tables.exit(at, block[i].lid) : kNoPort;
      if (exit == kNoPort) continue;
      trip.loads.add(exit, amounts[i]);
      const SwitchIndex next = graph_.beyond(exit);
      if (next == kNoSwitch) continue;
      next_.at(next)[i] += amounts[i];
      if (trip.turns == nullptr || !trip.turns->has(exit)) continue;
      if (next == block[i].last) {
        turn_to_hosts(*trip.turns, exit, block[i], amounts[i]);
      } else if (const PortIndex onward = tables.exit(next, block[i].lid); onward != kNoPort) {
        trip.turns->add(exit, onward, amounts[i]);
      }
    }
  });
}

/// Calls `visit(ways, begin, end, total)` for each run of destinations that leave a switch alike.
template <typename Visit>
void MeshWalk::each_run(SwitchIndex at, Block block, std::span<const double> amounts, Visit visit) {
  const auto goes_on = [&](std::size_t i) { return amounts[i] > 0 && block[i].last != at; };
  for (std::size_t begin = 0; begin < block.size();) {
    std::size_t end = begin + 1;
    if (goes_on(begin)) {
      const std::uint32_t ways = graph_.ways(at, block[begin].last);
      double total = amounts[begin];
      for (; end < block.size() && goes_on(end) && graph_.ways(at, block[end].last) == ways; ++end)
        total += amounts[end];
      visit(ways, begin, end, total);
    }
    begin = end;
  }
}

/// `fraction` of the amounts left by `port`.
void MeshWalk::add_turns(Turns& turns, PortIndex port, double fraction, Block block,
                         std::span<const double> amounts, Splits& splits) {
  const SwitchIndex next = graph_.beyond(port);
  for (std::size_t i = 0; i < block.size(); ++i) {
    if (block[i].last == next) turn_to_hosts(turns, port, block[i], amounts[i] * fraction);
  }
  each_run(next, block, amounts, [&](std::uint32_t ways, std::size_t, std::size_t, double total) {
    for (const Splits::Way& way : splits.of(ways))
      turns.add(port, way.port, total * fraction * way.fraction);
  });
}

void MeshWalk::lay(const Trip& trip, Splits& splits) {
  walk(trip, [&](SwitchIndex at, Block block, std::span<const double> amounts) {
    each_run(at, block, amounts,
             [&](std::uint32_t ways, std::size_t begin, std::size_t end, double total) {
               // A copy, because the turns ask for other ways meanwhile.
               const auto found = splits.of(ways);
               ways_.assign(found.begin(), found.end());
               for (const auto [port, fraction, until] : ways_) {
                 trip.loads.add(port, total * fraction);
                 Amounts& onward = next_.at(graph_.beyond(port));
                 for (std::size_t i = begin; i < end; ++i) onward[i] += amounts[i] * fraction;
                 if (trip.turns != nullptr && trip.turns->has(port)) {
                   add_turns(*trip.turns, port, fraction, block.subspan(begin, end - begin),
                             amounts.subspan(begin, end - begin), splits);
                 }
               }
             });
  });
}

}  // namespace weft::analysis
