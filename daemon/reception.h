#pragma once

#include <deque>
#include <mutex>
#include <thread>

#include "daemon/sender_book.h"
#include "web/sources.h"

namespace weft::daemon {

/// Stands before ingest: keeps backlogs from crowding out live batches, counts what passes, and
/// watches the senders and the clock.
class Reception : public web::FrontDesk {
 public:
  Reception(web::BatchSink& sink, bool private_database);

  void receive(std::string_view batch, bool from_backlog) override;
  void hear(SenderStatus status) override;
  web::SelfHealth health() override;

 private:
  /// Running totals, of which one is noted each second.
  struct Tally {
    Time at;
    web::IngestFigures figures;
    Seconds spent{};
  };

  void enter(bool from_backlog);
  void watch(const std::stop_token& stop);

  web::BatchSink& sink_;
  const bool private_database_;
  const Time started_;

  std::mutex mutex_;
  SenderBook senders_;
  Tally total_;
  std::deque<Tally> last_minute_;
  int backlog_batches_ = 0;  ///< Being ingested.

  std::jthread watcher_;
};

}  // namespace weft::daemon
