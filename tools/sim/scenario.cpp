#include "tools/sim/scenario.h"

#include <algorithm>
#include <cmath>

namespace weft::sim {

std::optional<std::uint64_t> Workload::run_at(Elapsed moment) const {
  if (moment < start) return std::nullopt;
  const Elapsed age = every ? (moment - start) % *every : moment - start;
  if (duration && age >= *duration) return std::nullopt;
  return every ? (moment - start) / *every : 0;
}

double Workload::demand_at(Elapsed moment) const {
  if (!run_at(moment)) return 0;
  Elapsed cycle{};
  for (const Phase& phase : phases) cycle += phase.duration;
  Elapsed into = (every ? (moment - start) % *every : moment - start) % cycle;
  auto phase = phases.begin();
  for (; into >= phase->duration; ++phase) into -= phase->duration;

  // Three waves with unrelated periods look irregular, and need no random state. They move once a
  // second, because each change costs a new sharing of the links.
  const auto second = static_cast<double>(std::chrono::floor<std::chrono::seconds>(moment).count());
  const double offset = static_cast<double>(job ? job->id % 1000 : hosts.size()) * 2.4;
  const double wave = 0.5 * std::sin(second / 7.3 + offset) +
                      0.3 * std::sin(second / 2.9 + 2 * offset) +
                      0.2 * std::sin(second * 1.3 + 3 * offset);
  return std::clamp(phase->demand * (1 + variation * wave), 0.0, 1.0);
}

}  // namespace weft::sim
