#pragma once

#include "daemon/live_state.h"
#include "storage/database.h"
#include "web/job_search_routes.h"

namespace weft::daemon {

class JobFinder : public web::JobIndex {
 public:
  JobFinder(const LiveState& live, storage::Database& database)
      : live_(live), database_(database) {}

  JobPage search(const JobSearch& search) override;
  std::vector<Guid> switches_named(const std::string& name) override;
  JobSummary summary(const JobSelector& selector) override;

 private:
  const LiveState& live_;
  storage::Database& database_;
};

}  // namespace weft::daemon
