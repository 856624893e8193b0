#pragma once

#include "storage/database.h"
#include "web/sources.h"

namespace weft::daemon {

/// Running and finished jobs alike are answered from the database.
class JobQueries : public web::JobSource {
 public:
  explicit JobQueries(storage::Database& database) : database_(database) {}

  Job job(const JobSelector& selector) override;
  MpiProfile profile(const JobSelector& selector, std::optional<Rank> only) override;
  RankMatrix rank_matrix(const JobSelector& selector) override;
  HostMatrix host_matrix(const JobSelector& selector) override;

 private:
  std::vector<NodeReport> totals(const JobSelector& selector);

  storage::Database& database_;
};

}  // namespace weft::daemon
