#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <unordered_map>

#include "model/job.h"
#include "model/node_report.h"

namespace weft::analysis {

/// Tells which of the listed jobs a report is of. An agent may not know its cluster or its attempt,
/// and anybody can claim another user's job id.
class ReportOwners {
 public:
  /// The jobs must outlive it.
  explicit ReportOwners(std::span<const std::shared_ptr<const Job>> jobs);

  /// The report's own if none fits.
  JobKey key_for(const NodeReport& report) const;

 private:
  std::unordered_multimap<std::string_view, const Job*> by_id_;
};

}  // namespace weft::analysis
