#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <mutex>
#include <random>
#include <thread>
#include <vector>

#include "wire/delivery.h"

namespace weft::wire {

/// Spools batches and delivers them from a thread of its own. New batches go ahead of a backlog,
/// so the live view stays current while an outage is made good; if they never pause, the backlog
/// gets every fifth turn. Now and then it tells the server how its spool is doing, and compares
/// their clocks.
class Sender {
 public:
  /// Throws Failure if the settings cannot work. A server that is down is no failure.
  Sender(ServerAddress server, const std::filesystem::path& spool_directory,
         std::uint64_t spool_limit_bytes = spool_limit());
  /// Spends up to two seconds on what is left. The rest stays in the spool for the next start.
  ~Sender();

  /// Writes one batch to the spool and never waits for the network. Any thread may call it.
  void send(std::vector<Record> records);

  const std::string& id() const { return spool_.sender(); }

 private:
  struct Parcel {
    std::string name;  ///< In the spool.
    std::string batch;
    Urgency urgency = Urgency::kLive;
  };

  void run(const std::stop_token& stop);
  /// Empty when a status is due instead, or the thread is to stop.
  std::optional<Parcel> next_parcel(const std::stop_token& stop);
  std::optional<Parcel> next_of_backlog();
  void post(Parcel parcel, const std::stop_token& stop);
  /// Adds the batches that follow to one from the backlog, and returns the names of all.
  std::vector<std::string> bundle_up(Parcel& parcel);
  Obstacle report(bool leaving, Deadline deadline, const std::stop_token& stop);
  SenderStatus status();
  void compare_clocks(TimeRange exchange, Time server);
  void note(const Obstacle& obstacle);

  // These belong to the thread.
  HttpClient client_;
  Obstacle last_obstacle_;
  bool in_touch_ = false;  ///< The server has not been away since the clocks were compared.
  std::optional<Milliseconds> correction_;
  std::uint64_t damaged_ = 0;
  SenderStatus reported_;
  Deadline reported_at_;
  Deadline backlog_due_;
  std::string last_refused_;     ///< The backlog goes on after this one, and then starts over.
  std::size_t bundle_size_ = 1;  ///< In batches. It follows how fast the server is.
  std::string singly_until_;     ///< The last batch of the last bundle that was refused.
  std::size_t live_in_a_row_ = 0;
  Deadline::duration live_round_trip_{};  ///< Of the last live batch that was taken.
  Milliseconds deferral_{};
  std::minstd_rand random_{std::random_device{}()};

  std::mutex mutex_;
  std::condition_variable_any wakeup_;
  Spool spool_;
  std::deque<Parcel> fresh_;  ///< Not tried yet. What overflows it waits in the spool.
  std::string disk_error_;

  std::jthread thread_;
};

}  // namespace weft::wire
