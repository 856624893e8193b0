#pragma once

#include <semaphore>

#include "daemon/fabric_queries.h"
#include "web/history_routes.h"

namespace weft::daemon {

/// Answers questions about ranges of time from the database.
class HistoryQueries : public web::HistorySource {
 public:
  HistoryQueries(FabricQueries& fabrics, const LiveState& live, storage::Database& database)
      : fabrics_(fabrics), live_(live), database_(database) {}

  web::Series series(const web::HistoryQuery& query, const web::StepChoice& choice) override;
  web::Ranking top(const web::HistoryQuery& query, const web::TopChoice& choice) override;
  web::Spread spread(const web::HistoryQuery& query) override;
  web::Depth depth(const std::string& fabric, Time until) override;

 private:
  class Inquiry;

  template <typename Work>
  auto inquire(const web::HistoryQuery& query, Work work);

  FabricQueries& fabrics_;
  const LiveState& live_;
  storage::Database& database_;
  /// Queries that take seconds must leave threads for all the others.
  std::counting_semaphore<> large_queries_{2};
};

}  // namespace weft::daemon
