#include "daemon/node_news.h"

#include <utility>

#include "runtime/clock.h"
#include "runtime/failure.h"
#include "runtime/log.h"
#include "runtime/pause.h"
#include "storage/adapter_store.h"
#include "storage/usage_store.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;

constexpr auto kPause = 1s;
constexpr int kRoundsBetweenClosings = 60;
constexpr auto kSilenceOfAbandonedJob = 15min;

}  // namespace

std::jthread follow_node_news(storage::Database& database, Labels& labels) {
  return std::jthread{[&database, &labels](const std::stop_token& stop) {
    std::optional<std::int64_t> known;
    std::string last_trouble;
    for (std::uint64_t round = 1; pause_for(kPause, stop); ++round) try {
        const std::int64_t version = database.transact(storage::homes_version);
        if (version != known) labels.settle(database.transact(storage::load_homes));
        known = version;
        if (round % kRoundsBetweenClosings != 0) continue;
        database.transact([](storage::Connection& sql) {
          storage::close_unheard_jobs(sql, now() - kSilenceOfAbandonedJob);
        });
      } catch (const Unavailable& cause) {
        log::debug("{}", cause.what());
      } catch (const std::exception& error) {
        if (std::exchange(last_trouble, error.what()) != error.what())
          log::error("{}", last_trouble);
      }
  }};
}

}  // namespace weft::daemon
