#include "wire/sender.h"

#include "runtime/log.h"

namespace weft::wire {
namespace {

using namespace std::chrono_literals;

constexpr auto kRequestTimeout = 60s;
constexpr auto kRetryPause = 1s;
constexpr auto kFarewell = 2s;
constexpr std::size_t kMostFresh = 4;

}  // namespace

Sender::Sender(ServerAddress server, const std::filesystem::path& spool_directory,
               std::uint64_t spool_limit_bytes)
    : client_(std::move(server)),
      spool_(spool_directory, spool_limit_bytes),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

Sender::~Sender() {
  thread_.request_stop();
  thread_.join();
  if (const auto obstacle = drain(spool_, client_, Deadline::clock::now() + kFarewell)) {
    log::warning("{} batches stay in the spool for the next start: {}", spool_.size(), *obstacle);
  }
}

void Sender::send(std::vector<Record> records) {
  const std::lock_guard lock{mutex_};
  Parcel parcel{.name = {}, .batch = spool_.seal(std::move(records))};
  try {
    parcel.name = spool_.keep(parcel.batch);
    disk_failing_ = false;
  } catch (const std::system_error& error) {
    if (!std::exchange(disk_failing_, true)) {
      log::error("{}; until that is mended, what weftd cannot take at once is lost", error.what());
    }
  }
  if (fresh_.size() == kMostFresh) fresh_.pop_front();
  fresh_.push_back(std::move(parcel));
  wakeup_.notify_one();
}

void Sender::run(const std::stop_token& stop) {
  Deadline backlog_due;
  while (const auto parcel = next_parcel(stop, backlog_due)) {
    const Obstacle obstacle =
        deliver(client_, parcel->batch, Deadline::clock::now() + kRequestTimeout, stop);
    if (!obstacle && !parcel->name.empty()) {
      const std::lock_guard lock{mutex_};
      spool_.remove(parcel->name);
    }
    backlog_due = obstacle ? Deadline::clock::now() + kRetryPause : Deadline{};
    if (!stop.stop_requested()) note(obstacle);
  }
}

std::optional<Sender::Parcel> Sender::next_parcel(const std::stop_token& stop,
                                                  Deadline backlog_due) {
  std::unique_lock lock{mutex_};
  const auto has_fresh = [this] { return !fresh_.empty(); };
  while (!stop.stop_requested()) {
    if (has_fresh()) {
      Parcel parcel = std::move(fresh_.front());
      fresh_.pop_front();
      return parcel;
    }
    const auto name = spool_.oldest();
    if (!name) {
      wakeup_.wait(lock, stop, has_fresh);
    } else if (Deadline::clock::now() < backlog_due) {
      wakeup_.wait_until(lock, stop, backlog_due, has_fresh);
    } else if (auto batch = spool_.read(*name)) {
      return Parcel{*name, std::move(*batch)};
    } else {
      spool_.pass_over(*name);
    }
  }
  return std::nullopt;
}

/// Logs changes only, so that an outage takes two lines however long it lasts.
void Sender::note(const Obstacle& obstacle) {
  if (obstacle == last_obstacle_) return;
  if (obstacle) {
    log::warning("spooling: {}", *obstacle);
  } else {
    log::info("{} takes batches again", client_.url());
  }
  last_obstacle_ = obstacle;
}

}  // namespace weft::wire
