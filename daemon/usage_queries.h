#pragma once

#include "storage/database.h"
#include "web/usage_routes.h"

namespace weft::daemon {

class UsageQueries : public web::UsageSource {
 public:
  explicit UsageQueries(storage::Database& database) : database_(database) {}

  std::vector<UsageReport> totals(const JobSelector& job) override;
  std::vector<UsagePoint> series(const JobSelector& job, const UsageScope& scope) override;

 private:
  storage::Database& database_;
};

}  // namespace weft::daemon
