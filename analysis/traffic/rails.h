#pragma once

#include <functional>
#include <span>

#include "analysis/job_flows.h"
#include "analysis/traffic/traffic.h"
#include "model/hosts.h"

namespace weft::analysis {

/// Turns a job's traffic between hosts into traffic between ports. No agent sees which rail a
/// message took, so a host's traffic is split as its counters are, rail N sending to rail N.
/// It refers to the job and the directory, which must outlive it.
class RailSplit {
 public:
  /// `sent` is by PortIndex, and NaN where it is unknown.
  RailSplit(const JobFlows& job, const HostDirectory& hosts, std::span<const double> sent);

  /// `amount` picks what to split. Hosts on other fabrics are passed over.
  Traffic split(const std::function<double(const Volume&)>& amount) const;

 private:
  const JobFlows& job_;
  /// For each of the job's hosts: its ports, and their fractions of its traffic.
  std::vector<std::vector<PortAmount>> rails_;
  std::size_t most_rails_ = 0;
};

}  // namespace weft::analysis
