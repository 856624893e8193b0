#include "analysis/congestion/baseline.h"

namespace weft::analysis {
namespace {

/// The pass before the trouble shows may already have its first moments.
constexpr std::size_t kPassesBack = 2;
constexpr int kLongestPause = 5;

}  // namespace

double Baseline::rate(PortIndex port, const JobKey& job) {
  const auto [entry, is_new] = held_.try_emplace(port);
  Held& held = entry->second;
  held.passes_unasked = 0;
  if (is_new && !passes_.empty()) {
    for (const JobRate& load : passes_.front().loads.on(port))
      held.rates[passes_.front().jobs[load.job]] = load.rate;
  }
  const auto found = held.rates.find(job);
  return found == held.rates.end() ? 0 : found->second;
}

void Baseline::remember(Loads loads, std::span<const Tenant> tenants) {
  passes_.push_back({std::move(loads)});
  for (const Tenant& tenant : tenants) passes_.back().jobs.push_back(tenant.key);
  if (passes_.size() > kPassesBack) passes_.pop_front();
  for (auto& [port, held] : held_) ++held.passes_unasked;
  std::erase_if(held_,
                [](const auto& entry) { return entry.second.passes_unasked > kLongestPause; });
}

}  // namespace weft::analysis
