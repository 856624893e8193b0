#pragma once

#include <map>
#include <thread>

#include "daemon/live_state.h"
#include "storage/database.h"
#include "storage/summary_store.h"
#include "web/history_routes.h"

namespace weft::daemon {

/// A thread that makes each job's summary: now and then while it runs, at its end, and again
/// whenever late data comes. With much to do, it rests nine times as long as it works.
class Summarizer {
 public:
  Summarizer(const LiveState& live, web::HistorySource& history, storage::Database& database);

 private:
  /// What it takes to trace routes. The layout is null if the fabric was not known then.
  struct Structure {
    Time at;
    std::shared_ptr<const FabricLayout> layout;
    std::shared_ptr<const Routes> routes;
  };

  void run(const std::stop_token& stop);
  /// False if there was nothing to do.
  bool summarize_some(const std::stop_token& stop);
  void summarize(storage::Connection& sql, storage::JobSerial serial);
  storage::UsedLinks links_of(storage::Connection& sql, const Job& job,
                              std::span<const NodeReport> totals);
  Structure structure_at(storage::Connection& sql, const FabricView& live, Time at);

  const LiveState& live_;
  web::HistorySource& history_;
  storage::Database& database_;
  std::map<std::string, Structure> past_;  ///< By fabric; the last that was read.
  std::jthread thread_;
};

}  // namespace weft::daemon
