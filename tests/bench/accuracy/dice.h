#pragma once

#include <cstddef>
#include <initializer_list>
#include <vector>

#include "tools/sim/scatter.h"

namespace weft::accuracy {

/// Random numbers that are the same with every standard library, unlike those of <random>.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(sim::scatter(seed)) {}

  double between(double least, double most) {
    return least + (most - least) * sim::scattered_fraction(++state_);
  }

  /// Both ends are included.
  std::size_t whole(std::size_t least, std::size_t most) {
    return least + sim::scatter(++state_) % (most - least + 1);
  }

  bool chance(double probability) { return between(0, 1) < probability; }

  template <typename Item>
  const Item& pick(const std::vector<Item>& items) {
    return items[whole(0, items.size() - 1)];
  }

  template <typename Item>
  Item one_of(std::initializer_list<Item> items) {
    return items.begin()[whole(0, items.size() - 1)];
  }

  template <typename Item>
  void shuffle(std::vector<Item>& items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[whole(0, i - 1)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace weft::accuracy
