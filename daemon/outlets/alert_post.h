#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "analysis/alerts/alert_ledger.h"
#include "daemon/outlets/alert_settings.h"
#include "storage/database.h"
#include "web/outlet_status.h"

namespace weft::daemon {

/// Stores alerts and delivers them. The database and each receiver have a thread to themselves, so
/// one that is away holds up no other. Any thread may use it.
class AlertPost {
 public:
  /// `unsettled` is what the database had when weftd started.
  AlertPost(std::vector<Receiver> receivers, std::vector<AlertRecord> unsettled,
            storage::Database& database);
  /// Lets requests that are under way finish and stores their outcome, so that none is repeated.
  ~AlertPost();

  /// As AlertLedger::update().
  void update(const std::vector<Alert>& changes, const Triage& triage);

  /// Brings the database up to date. Throws Unavailable.
  void flush();

  std::vector<AlertRecord> with_deliveries(std::vector<Alert> alerts) const;
  std::vector<web::ReceiverStatus> receivers() const;

 private:
  void await_news(std::uint64_t& seen, const std::stop_token& stop);
  void announce_news();
  void store(const std::stop_token& stop);
  void deliver(std::size_t index, const std::stop_token& stop);

  const std::vector<Receiver> receivers_;
  storage::Database& database_;

  std::mutex flushing_;  ///< Keeps an alert's versions in order. Taken before mutex_.
  mutable std::mutex mutex_;
  std::condition_variable_any news_;
  std::uint64_t news_count_ = 0;
  analysis::AlertLedger ledger_;
  std::vector<web::DeliveryStatus> statuses_;  ///< By receiver.

  std::vector<std::jthread> threads_;
};

}  // namespace weft::daemon
