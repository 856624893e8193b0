#pragma once

#include "storage/database.h"
#include "web/job_owners.h"

namespace weft::daemon {

class OwnerQueries : public web::JobOwners {
 public:
  explicit OwnerQueries(storage::Database& database) : database_(database) {}

  std::optional<Job> find(const JobSelector& selector) override;
  std::set<JobKey> owned_by(const std::string& user, const std::set<JobKey>& keys) override;
  std::string user_with(std::uint32_t uid) override;

 private:
  storage::Database& database_;
};

}  // namespace weft::daemon
