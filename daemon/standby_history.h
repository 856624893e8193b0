#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "daemon/history_queries.h"

namespace weft::daemon {

/// Answers from a streaming standby, to spare the primary, for as long as the standby keeps up or
/// the primary is down. Whatever the standby cannot answer goes to the primary. Any thread may use
/// it.
class StandbyHistory : public web::HistorySource {
 public:
  StandbyHistory(const std::string& url, storage::Database& primary, web::HistorySource& on_primary,
                 FabricQueries& fabrics, const LiveState& live);

  web::Series series(const web::HistoryQuery& query, const web::StepChoice& choice) override;
  web::Ranking top(const web::HistoryQuery& query, const web::TopChoice& choice) override;
  web::Spread spread(const web::HistoryQuery& query) override;
  web::Depth depth(const std::string& fabric, Time until) override;

 private:
  template <typename Question>
  auto ask(Question question);
  void watch(const std::stop_token& stop);

  storage::Database& primary_;
  storage::Database standby_;
  web::HistorySource& on_primary_;
  HistoryQueries on_standby_;
  std::atomic<bool> usable_ = false;
  std::jthread watcher_;
};

}  // namespace weft::daemon
