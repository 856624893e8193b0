#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <mutex>
#include <thread>
#include <vector>

#include "wire/delivery.h"

namespace weft::wire {

/// Spools batches and delivers them from a thread of its own. New batches go ahead of a backlog,
/// so the live view stays current while an outage is made good.
class Sender {
 public:
  /// Throws Failure if the settings cannot work. A server that is down is no failure.
  Sender(ServerAddress server, const std::filesystem::path& spool_directory,
         std::uint64_t spool_limit_bytes = kDefaultSpoolBytes);
  /// Spends up to two seconds on what is left. The rest stays in the spool for the next start.
  ~Sender();

  /// Writes one batch to the spool and never waits for the network. Any thread may call it.
  void send(std::vector<Record> records);

 private:
  struct Parcel {
    std::string name;  ///< In the spool; empty if the disk refused it.
    std::string batch;
  };

  void run(const std::stop_token& stop);
  std::optional<Parcel> next_parcel(const std::stop_token& stop, Deadline backlog_due);
  void note(const Obstacle& obstacle);

  HttpClient client_;
  Obstacle last_obstacle_;

  std::mutex mutex_;
  std::condition_variable_any wakeup_;
  Spool spool_;
  std::deque<Parcel> fresh_;  ///< Not tried yet. What overflows it waits in the spool.
  bool disk_failing_ = false;

  std::jthread thread_;
};

}  // namespace weft::wire
