#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/node_report.h"

namespace weft::analysis {

/// Which host each rank of one job is on. An agent knows its peers by rank alone, because asking
/// where they are would add communication to the job; each host's reports say who is there.
class Placement {
 public:
  /// An index into hosts().
  using Host = std::uint32_t;

  void learn(const NodeReport& report) {
    const auto [host, is_new] = numbers_.emplace(report.host, static_cast<Host>(hosts_.size()));
    if (is_new) hosts_.push_back(report.host);
    auto& launch = launches_[report.step];
    for (const RankActivity& rank : report.ranks) launch[rank.rank] = host->second;
  }

  using Launch = boost::unordered_flat_map<Rank, Host>;

  /// The ranks of the report's launch, which must have been learnt.
  const Launch& launch_of(const NodeReport& report) const { return launches_.at(report.step); }

  const std::vector<std::string>& hosts() const { return hosts_; }

  /// The report must have been learnt.
  Host host_of(const NodeReport& report) const { return numbers_.at(report.host); }

 private:
  std::vector<std::string> hosts_;
  std::unordered_map<std::string, Host> numbers_;
  std::map<std::string, Launch> launches_;
};

}  // namespace weft::analysis
