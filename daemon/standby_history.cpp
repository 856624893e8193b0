#include "daemon/standby_history.h"

#include <deque>
#include <utility>

#include "runtime/failure.h"
#include "runtime/log.h"
#include "runtime/pause.h"
#include "storage/address.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;

/// The standby must have what the primary had this many looks ago, which are a second apart.
constexpr std::size_t kLooksOfLag = 3;

struct LogPosition {
  std::string cluster;  ///< The same for a primary and its standbys.
  bool is_standby = false;
  std::int64_t bytes = 0;
};

LogPosition position_of(storage::Connection& sql) {
  const storage::Row row = sql.query(
      "SELECT system_identifier, pg_is_in_recovery(), CASE WHEN pg_is_in_recovery()"
      " THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_flush_lsn() END - '0/0'"
      " FROM pg_control_system()")[0];
  return {row[0].text(), row[1].boolean(), row[2].integer()};
}

/// Why the standby will not do; empty if it will.
std::string objection_to(storage::Database& standby, const LogPosition& wanted) try {
  const LogPosition held = standby.transact([](storage::Connection& sql) {
    LogPosition position = position_of(sql);
    // This closes the connections, so that libpq looks among the hosts again.
    if (!position.is_standby) throw Unavailable("it is not a standby");
    return position;
  });
  if (held.cluster != wanted.cluster) return "it is not a copy of the database";

  return held.bytes < wanted.bytes ? "it is behind" : "";
} catch (const std::exception& error) {
  return error.what();
}

}  // namespace

StandbyHistory::StandbyHistory(const std::string& url, storage::Database& primary,
                               web::HistorySource& on_primary, FabricQueries& fabrics,
                               const LiveState& live)
    : primary_(primary),
      standby_(storage::with_failover(url, storage::Wanted::kStandby)),
      on_primary_(on_primary),
      on_standby_(fabrics, live, standby_),
      watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

void StandbyHistory::watch(const std::stop_token& stop) {
  std::deque<LogPosition> of_primary;
  std::optional<std::string> last_objection;
  do {
    try {
      of_primary.push_back(primary_.transact(position_of));
      if (of_primary.size() > kLooksOfLag) of_primary.pop_front();
    } catch (const std::exception&) {
      // The standby then has all that can be had.
      for (LogPosition& position : of_primary) position.bytes = 0;
    }
    if (of_primary.empty()) continue;
    const std::string objection = objection_to(standby_, of_primary.front());
    usable_ = objection.empty();
    if (std::exchange(last_objection, objection) == objection) continue;
    if (usable_) {
      log::info("reading history from the standby");
    } else {
      log::warning("reading history from the primary, not from history_database: {}", objection);
    }
  } while (pause_for(1s, stop));
}

template <typename Question>
auto StandbyHistory::ask(Question question) {
  try {
    if (usable_) return question(on_standby_);
  } catch (const Unavailable&) {
    usable_ = false;
  } catch (const storage::SqlError& error) {
    // Replay may cancel a query, and one that meets a corrupt block needs to write.
    log::debug("the standby did not answer: {}", error.what());
  }
  return question(on_primary_);
}

web::Series StandbyHistory::series(const web::HistoryQuery& query, const web::StepChoice& choice) {
  return ask([&](web::HistorySource& source) { return source.series(query, choice); });
}

web::Ranking StandbyHistory::top(const web::HistoryQuery& query, const web::TopChoice& choice) {
  return ask([&](web::HistorySource& source) { return source.top(query, choice); });
}

web::Spread StandbyHistory::spread(const web::HistoryQuery& query) {
  return ask([&](web::HistorySource& source) { return source.spread(query); });
}

web::Depth StandbyHistory::depth(const std::string& fabric, Time until) {
  return ask([&](web::HistorySource& source) { return source.depth(fabric, until); });
}

}  // namespace weft::daemon
