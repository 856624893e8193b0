#include "model/job_profile.h"

#include <algorithm>
#include <map>
#include <unordered_set>

namespace weft {

std::optional<MpiProfile> profile_of(std::span<const NodeReport> reports,
                                     std::optional<Rank> only) {
  MpiProfile profile;
  std::unordered_set<Rank> ranks;
  std::map<std::string, CallTotals> calls;
  std::map<std::string, PerformanceVariable> variables;
  for (const NodeReport& report : reports) {
    if (!report.library.empty()) profile.library = report.library;
    for (const RankActivity& rank : report.ranks) {
      ranks.insert(rank.rank);
      if (only && rank.rank != *only) continue;
      profile.incomplete |= rank.state == RankState::kLost;
      for (const CallTotals& more : rank.calls) {
        const auto [sum, is_new] = calls.emplace(more.function, more);
        if (!is_new) sum->second += more;
      }
      for (const PerformanceVariable& more : rank.variables) {
        const auto [sum, is_new] = variables.emplace(more.name, more);
        if (!is_new) sum->second.value += more.value;
        sum->second.peak = std::max(sum->second.peak, more.peak);
      }
    }
  }
  if (only && !ranks.contains(*only)) return std::nullopt;
  profile.ranks = static_cast<std::uint32_t>(ranks.size());
  for (auto& [name, totals] : calls) profile.calls.push_back(std::move(totals));
  for (auto& [name, variable] : variables) profile.variables.push_back(std::move(variable));
  return profile;
}

}  // namespace weft
