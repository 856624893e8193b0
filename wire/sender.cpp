#include "wire/sender.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "runtime/clock.h"
#include "runtime/file_descriptor.h"
#include "runtime/host_name.h"
#include "runtime/log.h"
#include "runtime/pause.h"
#include "wire/bundle.h"
#include "wire/skew.h"

namespace weft::wire {
namespace {

using namespace std::chrono_literals;
using Clock = Deadline::clock;
using Outcome = Attempt::Outcome;

constexpr auto kRequestTimeout = 60s;
constexpr auto kRetryPause = 1s;
constexpr auto kPauseAfterRefusals = 10s;
constexpr Milliseconds kShortestDeferral = 20ms;
constexpr Milliseconds kLongestDeferral = 10s;
/// A live batch waits for the bundle ahead of it. Where a live one takes over half of this itself,
/// a bundle may take twice as long as that, or none would ever grow.
constexpr auto kQuickBundle = 250ms;
constexpr auto kFarewell = 2s;
constexpr std::size_t kMostFresh = 4;
constexpr std::size_t kMostLiveInARow = 4;

/// Thousands of senders with nothing to tell must cost the server little.
Milliseconds status_period(const SenderStatus& last, const SenderStatus& present) {
  const auto troubles = [](const SenderStatus& status) {
    return std::tuple{status.dropped, status.damaged, status.disk_error,
                      status.waiting_batches > kMostFresh};
  };
  const bool skew_changed = present.skew && (!last.skew || abs(*present.skew - *last.skew) > 1s);
  if (troubles(last) != troubles(present) || skew_changed) return 1s;
  return present.waiting_batches > kMostFresh ? 5s : 30s;
}

/// Has the disk fetch the next bundle while this one is on its way.
void read_ahead(const Spool& spool, const std::string& after, std::size_t count) {
  for (auto name = spool.oldest(after); name && count-- > 0; name = spool.oldest(*name)) {
    const FileDescriptor file{::open((spool.directory() / *name).c_str(), O_RDONLY | O_CLOEXEC)};
    if (file) ::posix_fadvise(file.get(), 0, 0, POSIX_FADV_WILLNEED);
  }
}

}  // namespace

Sender::Sender(ServerAddress server, const std::filesystem::path& spool_directory,
               std::uint64_t spool_limit_bytes)
    : client_(std::move(server)),
      spool_(spool_directory, spool_limit_bytes),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

Sender::~Sender() {
  thread_.request_stop();
  thread_.join();
  const Deadline deadline = Clock::now() + kFarewell;
  Obstacle obstacle = in_touch_ ? std::nullopt : report(false, deadline, {});
  if (!obstacle) obstacle = drain(spool_, client_, deadline);
  if (in_touch_) report(true, deadline, {});
  if (!obstacle || spool_.size() == 0) return;
  try {
    spool_.write_held();
    log::warning("{} batches stay in the spool for the next start: {}", spool_.size(), *obstacle);
  } catch (const std::system_error& error) {
    log::error("the batches that were held in memory are lost: {}; {}", error.what(), *obstacle);
  }
}

void Sender::send(std::vector<Record> records) {
  const std::lock_guard lock{mutex_};
  Parcel parcel{.batch = spool_.seal(std::move(records))};
  try {
    spool_.write_held();
    parcel.name = spool_.keep(parcel.batch);
    if (!std::exchange(disk_error_, {}).empty()) log::info("the spool can be written again");
  } catch (const std::system_error& error) {
    parcel.name = spool_.hold(parcel.batch);
    if (std::exchange(disk_error_, error.code().message()).empty()) {
      log::error("{}; until that is mended, batches wait in memory", error.what());
    }
  }
  if (fresh_.size() == kMostFresh) fresh_.pop_front();
  fresh_.push_back(std::move(parcel));
  wakeup_.notify_one();
}

void Sender::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    if (auto parcel = in_touch_ ? next_parcel(stop) : std::nullopt) {
      post(std::move(*parcel), stop);
    } else if (const Obstacle obstacle = report(false, Clock::now() + kRequestTimeout, stop)) {
      if (!stop.stop_requested()) note(obstacle);
      pause_for(kRetryPause, stop);
    }
  }
}

std::optional<Sender::Parcel> Sender::next_parcel(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  while (!stop.stop_requested()) {
    const Deadline status_due = reported_at_ + status_period(reported_, status());
    if (Clock::now() >= status_due) break;
    if (fresh_.empty() || live_in_a_row_ >= kMostLiveInARow) {
      live_in_a_row_ = 0;
      if (auto parcel = next_of_backlog()) return parcel;
    }
    if (!fresh_.empty()) {
      ++live_in_a_row_;
      Parcel parcel = std::move(fresh_.front());
      fresh_.pop_front();
      return parcel;
    }
    const Deadline wake = spool_.size() == 0 ? status_due : std::min(status_due, backlog_due_);
    wakeup_.wait_until(lock, stop, wake, [this] { return !fresh_.empty(); });
  }
  return std::nullopt;
}

std::optional<Sender::Parcel> Sender::next_of_backlog() {
  if (Clock::now() < backlog_due_) return std::nullopt;
  while (const auto name = spool_.oldest(last_refused_)) {
    if (!fresh_.empty() && *name >= fresh_.front().name) break;
    if (auto batch = spool_.read(*name)) return Parcel{*name, std::move(*batch), Urgency::kBacklog};
    spool_.pass_over(*name);
  }
  if (!std::exchange(last_refused_, {}).empty()) backlog_due_ = Clock::now() + kPauseAfterRefusals;
  return std::nullopt;
}

std::vector<std::string> Sender::bundle_up(Parcel& parcel) {
  std::vector<std::string> names{parcel.name};
  Bundle bundle;
  if (parcel.urgency == Urgency::kLive || parcel.name <= singly_until_ || !bundle.add(parcel.batch))
    return names;
  while (names.size() < bundle_size_) {
    const std::lock_guard lock{mutex_};
    const auto name = spool_.oldest(names.back());
    if (!name || (!fresh_.empty() && *name >= fresh_.front().name)) break;
    auto batch = spool_.read(*name);
    if (!batch || !bundle.add(corrected(std::move(*batch), spool_.correction_for(*name)))) break;
    names.push_back(*name);
  }
  parcel.batch = std::move(bundle).take();
  const std::lock_guard lock{mutex_};
  read_ahead(spool_, names.back(), names.size());
  return names;
}

void Sender::post(Parcel parcel, const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  const Milliseconds correction = spool_.correction_for(parcel.name);
  lock.unlock();
  parcel.batch = corrected(std::move(parcel.batch), correction);
  const std::vector<std::string> names = bundle_up(parcel);
  const Deadline began = Clock::now();
  const Deadline deadline = began + kRequestTimeout;
  const Attempt attempt = names.size() > 1
                              ? post_bundle(client_, parcel.batch, deadline, stop)
                              : post_batch(client_, parcel.batch, parcel.urgency, deadline, stop);
  if (stop.stop_requested() && attempt.obstacle) return;
  const bool of_backlog = parcel.urgency == Urgency::kBacklog;
  const bool taken = attempt.outcome == Outcome::kTaken;
  const Clock::duration took = Clock::now() - began;
  if (of_backlog) {
    const bool quick = taken && (took < kQuickBundle || took < 2 * live_round_trip_);
    bundle_size_ =
        quick ? std::min(2 * names.size(), Bundle::kMostBatches) : (names.size() + 1) / 2;
  } else if (taken) {
    live_round_trip_ = took;
  }
  switch (attempt.outcome) {
    case Outcome::kDamaged:
      ++damaged_;
      [[fallthrough]];
    case Outcome::kTaken:
      lock.lock();
      for (const std::string& name : names) spool_.remove(name);
      if (of_backlog) deferral_ /= 2;
      break;
    case Outcome::kRefused:
      if (names.size() > 1) {
        singly_until_ = names.back();
        return;
      }
      if (of_backlog) last_refused_ = parcel.name;
      break;
    case Outcome::kDeferred:
      // At random, or the senders that an outage has lined up would all come back together.
      deferral_ = std::clamp(2 * deferral_, kShortestDeferral, kLongestDeferral);
      backlog_due_ =
          Clock::now() + deferral_ * std::uniform_int_distribution{50, 150}(random_) / 100;
      return;
    case Outcome::kUnheard:
      in_touch_ = false;
      [[fallthrough]];
    case Outcome::kFailed:
      backlog_due_ = Clock::now() + kRetryPause;
  }
  note(attempt.obstacle);
}

/// The caller holds the mutex.
SenderStatus Sender::status() {
  return {.waiting_batches = spool_.size(),
          .waiting_bytes = spool_.bytes(),
          .limit_bytes = spool_.limit_bytes(),
          .longest_wait = spool_.longest_wait(),
          .dropped = spool_.dropped(),
          .damaged = damaged_,
          .disk_error = disk_error_,
          .skew = correction_ ? std::optional{clock_step() - *correction_} : std::nullopt};
}

Obstacle Sender::report(bool leaving, Deadline deadline, const std::stop_token& stop) {
  if (stop.stop_requested()) return std::nullopt;
  {
    const std::lock_guard lock{mutex_};
    reported_ = status();
  }
  std::error_code no_working_directory;
  reported_.program = program_invocation_short_name;
  reported_.host = host_name();
  reported_.spool = std::filesystem::absolute(spool_.directory(), no_working_directory);
  reported_.version = WEFT_VERSION;
  reported_.leaving = leaving;
  const Time asked = now();
  const Attempt attempt = report_status(client_, reported_, deadline, stop);
  if (attempt.server_clock) compare_clocks({asked, now()}, *attempt.server_clock);
  reported_at_ = Clock::now();
  in_touch_ = !attempt.obstacle;
  return attempt.obstacle;
}

void Sender::compare_clocks(TimeRange exchange, Time server) {
  const Milliseconds present = correction_.value_or(0ms);
  const Milliseconds chosen = choose_correction(present, exchange, server);
  if (chosen != present) {
    log::warning("the clock here differs from weftd's; times are corrected by {:+.1f} s",
                 Seconds{chosen}.count());
  }
  if (std::exchange(correction_, chosen) == chosen) return;
  const std::lock_guard lock{mutex_};
  spool_.set_correction(chosen);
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
