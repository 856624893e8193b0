#pragma once

#include "storage/database.h"
#include "web/mpi_routes.h"

namespace weft::daemon {

/// Running and finished jobs alike are answered from the database.
class MpiQueries : public web::MpiSource {
 public:
  explicit MpiQueries(storage::Database& database) : database_(database) {}

  MpiProfile profile(const JobSelector& selector, const MpiScope& scope) override;
  std::vector<RankRow> ranks(const JobSelector& selector, const MpiScope& scope) override;
  TrafficMatrix matrix(const JobSelector& selector, const MpiScope& scope,
                       const MatrixShape& shape) override;
  MpiSeries series(const JobSelector& selector, const MpiScope& scope,
                   std::optional<Milliseconds> step,
                   const std::optional<std::string>& function) override;
  VariableSeries variables(const JobSelector& selector, const MpiScope& scope,
                           std::optional<Milliseconds> step) override;
  SiteCalls site_calls(TimeRange range, const std::optional<std::string>& user) override;

 private:
  storage::Database& database_;
};

}  // namespace weft::daemon
