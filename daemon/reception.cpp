#include "daemon/reception.h"

#include <algorithm>

#include "runtime/clock.h"
#include "runtime/log.h"
#include "runtime/pause.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;

/// Fewer than the server has threads for uploads, so a live batch always finds one.
constexpr int kMostBacklogBatches = 2;
constexpr auto kNotableStep = 1s;
/// A clock that jumps ahead by mistake and is put right must not take history with it.
constexpr auto kStepProbation = 1min;

std::string describe_step(Milliseconds step) {
  const double seconds = Seconds{abs(step)}.count();
  return step > 0s ? fmt::format(
                         "the system's clock jumped {:.1f} s ahead; weftd follows if it stays "
                         "there for a minute",
                         seconds)
                   : fmt::format(
                         "the system's clock was put back {:.1f} s, and weftd keeps its own; to "
                         "follow it, stop weftd for that long",
                         seconds);
}

}  // namespace

Reception::Reception(web::BatchSink& sink, bool private_database)
    : sink_(sink),
      private_database_(private_database),
      started_(now()),
      last_minute_{{.at = started_}},
      watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

void Reception::enter(bool from_backlog) {
  if (!from_backlog) return;
  const std::lock_guard lock{mutex_};
  if (backlog_batches_ == kMostBacklogBatches) {
    ++total_.figures.deferred;
    throw web::HttpError(429, "other backlogs are being taken; send this batch again shortly");
  }
  ++backlog_batches_;
}

void Reception::receive(std::string_view batch, bool from_backlog) {
  enter(from_backlog);
  const Time began = now();
  const auto leave = [&] {
    std::unique_lock lock{mutex_};
    if (from_backlog) --backlog_batches_;
    return lock;
  };
  try {
    const std::size_t batches = sink_.ingest(batch);
    const auto lock = leave();
    total_.figures.committed += batches;
    total_.figures.bytes += batch.size();
    total_.spent += now() - began;
  } catch (const web::HttpError& error) {
    const auto lock = leave();
    ++(error.status() == 422 ? total_.figures.damaged : total_.figures.failed);
    throw;
  } catch (...) {
    const auto lock = leave();
    ++total_.figures.failed;
    throw;
  }
}

void Reception::hear(SenderStatus status) {
  const std::lock_guard lock{mutex_};
  senders_.hear(std::move(status), now());
}

web::SelfHealth Reception::health() {
  web::SelfHealth health{.started = started_,
                         .database_error = sink_.outage(),
                         .private_database = private_database_,
                         .clock_step = clock_step()};
  if (health.database_error) {
    health.problems.push_back(
        {"database", Severity::kCritical, "weftd",
         "nothing can be stored, so senders keep their batches: " + *health.database_error});
  }
  if (abs(health.clock_step) > kNotableStep) {
    health.problems.push_back(
        {"clock", Severity::kWarning, "weftd", describe_step(health.clock_step)});
  }

  const std::lock_guard lock{mutex_};
  const Tally& earlier = last_minute_.front();
  const double seconds = std::max(Seconds{now() - earlier.at}.count(), 1.0);
  const auto batches = static_cast<double>(total_.figures.committed - earlier.figures.committed);
  health.ingest = total_.figures;
  health.ingest.batches_per_second = batches / seconds;
  health.ingest.bytes_per_second =
      static_cast<double>(total_.figures.bytes - earlier.figures.bytes) / seconds;
  if (batches > 0) health.ingest.mean_seconds = (total_.spent - earlier.spent).count() / batches;
  senders_.describe(health, now());
  std::ranges::stable_sort(health.problems, std::greater{}, &web::Problem::severity);
  return health;
}

void Reception::watch(const std::stop_token& stop) {
  Milliseconds known_step{};
  Time known_since;
  while (pause_for(1s, stop)) {
    const Milliseconds step = clock_step();
    if (abs(step - known_step) > kNotableStep) {
      if (abs(step) > kNotableStep) log::warning("{}", describe_step(step));
      known_step = step;
      known_since = now();
    }
    if (step > kNotableStep && now() - known_since > kStepProbation) follow_clock_step();

    const std::lock_guard lock{mutex_};
    total_.at = now();
    last_minute_.push_back(total_);
    while (total_.at - last_minute_.front().at > 1min) last_minute_.pop_front();
  }
}

}  // namespace weft::daemon
