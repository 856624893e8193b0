#include "daemon/archivist.h"

#include <utility>

#include "runtime/clock.h"
#include "runtime/failure.h"
#include "runtime/log.h"
#include "runtime/pause.h"
#include "storage/fabric_store.h"
#include "storage/partitions.h"
#include "storage/rollup_store.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;
using storage::Connection;
using Clock = std::chrono::steady_clock;

constexpr auto kPause = 1s;
constexpr auto kBetweenDrops = 10s;

/// The time, unless the clock has leapt ahead since this was made: a wrong year must not age
/// everything at once.
class CautiousClock {
 public:
  Time now() const {
    const auto passed = std::chrono::floor<Milliseconds>(Clock::now() - steady_start_);
    return std::min<Time>(weft::now(), start_ + passed + 1h);
  }

 private:
  Time start_ = weft::now();
  Clock::time_point steady_start_ = Clock::now();
};

bool drop(storage::Database& database, StorageTier tier, const StoredPeriod& period) try {
  const bool dropped = database.transact(
      [&](Connection& sql) { return storage::drop_partitions(sql, tier, period.time.to); });
  if (!dropped) return false;
  log::info("dropped the tier '{}' up to {}, which frees {} MB", to_string(tier),
            to_rfc3339(period.time.to), period.bytes / 1'000'000);
  return true;
} catch (const storage::LockTimeout&) {
  return false;
}

/// Rows that only the counters needed.
void forget_before_oldest_counters(Connection& sql) {
  const Time oldest = std::ranges::min(storage::horizons(sql).kept_from);
  storage::forget_structure_before(sql, oldest);
  // Each run of a hook is a sender. A batch of one that is this old would find its time expired.
  sql.query("DELETE FROM senders WHERE last_seen < least($1, now() - interval '400 days')",
            {oldest});
}

/// Ahead of need, so that no batch has to be tried twice.
void add_coming_partitions(Connection& sql, Time now) {
  for (const StorageTier tier : {StorageTier::kRaw, StorageTier::kReports}) {
    for (const Time at : {now, now + 10min}) storage::add_partitions(sql, tier, at);
  }
}

}  // namespace

void enforce(storage::Database& database, const Retention& retention, Time now) {
  bool any_dropped = false;
  for (const StorageTier tier : kStorageTiers) {
    auto periods =
        database.transact([&](Connection& sql) { return storage::stored_periods(sql, tier); });
    periods.resize(count_expired(periods, retention.of(tier), now));
    for (const StoredPeriod& period : periods) {
      if (!drop(database, tier, period)) break;
      any_dropped = true;
    }
  }
  if (any_dropped) database.transact(forget_before_oldest_counters);
}

std::jthread start_archivist(storage::Database& database, const Latest<Retention>& retention) {
  return std::jthread{[&database, &retention](const std::stop_token& stop) {
    const CautiousClock clock;
    Clock::time_point next_drop;
    std::string last_trouble;
    // One chore's lasting failure must not stop the others. An outage is logged elsewhere.
    const auto attempt = [&](auto chore) {
      try {
        chore();
      } catch (const std::exception& error) {
        const bool outage = dynamic_cast<const Unavailable*>(&error) != nullptr;
        if (!outage && std::exchange(last_trouble, error.what()) != error.what()) {
          log::error("cannot tend the history: {}", error.what());
        }
      }
    };
    for (bool busy = true; busy ? !stop.stop_requested() : pause_for(kPause, stop);) {
      if (Clock::now() >= next_drop) {
        attempt([&] { enforce(database, retention.get(), clock.now()); });
        attempt(
            [&] { database.transact([](Connection& sql) { add_coming_partitions(sql, now()); }); });
        next_drop = Clock::now() + kBetweenDrops;
      }
      busy = false;
      attempt([&] { busy = storage::roll_up_next(database); });
    }
  }};
}

}  // namespace weft::daemon
