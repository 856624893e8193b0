#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <random>

namespace weft {

/// Random values that a seed decides, the same with every standard library.
class Draws {
 public:
  explicit Draws(std::uint64_t seed) : random_(seed) {}

  /// Both ends are included.
  template <typename Integer>
  Integer between(Integer least, Integer most) {
    return static_cast<Integer>(least + random_() % (std::uint64_t(most - least) + 1));
  }

  bool one_in(int cases) { return between(1, cases) == 1; }

  /// Of any magnitude alike, and often the largest of its width.
  std::uint64_t wide() {
    const std::uint64_t bits = one_in(8) ? ~std::uint64_t{0} : random_();
    return bits >> between(0, 63);
  }

  const auto& among(const auto& items) { return items[between<std::size_t>(0, items.size() - 1)]; }

 private:
  std::mt19937_64 random_;
};

/// Checks `property(Draws&)` for 200 seeds, or WEFT_SEEDS, and names the first that fails.
template <typename Property>
void for_all_seeds(Property property) {
  const char* asked = std::getenv("WEFT_SEEDS");
  const std::uint64_t seeds = asked != nullptr ? std::stoull(asked) : 200;
  for (std::uint64_t seed = 0; seed < seeds && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Draws draws{seed};
    property(draws);
  }
}

}  // namespace weft
