#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "model/job_search.h"

namespace weft::web {

/// Whose each job is. Called as the sources in sources.h are.
class JobOwners {
 public:
  virtual ~JobOwners() = default;

  /// The job that the routes would take for this selector.
  virtual std::optional<Job> find(const JobSelector& selector) = 0;
  virtual std::set<JobKey> owned_by(const std::string& user, const std::set<JobKey>& keys) = 0;
  /// The name that jobs are filed under; the number, if nobody knows one. Throws HttpError 401 if
  /// it could be several.
  virtual std::string user_with(std::uint32_t uid) = 0;
};

}  // namespace weft::web
