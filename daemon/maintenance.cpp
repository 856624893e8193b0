#include "daemon/maintenance.h"

#include "runtime/clock.h"
#include "runtime/log.h"
#include "runtime/pause.h"
#include "storage/report_store.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;

constexpr auto kPause = 1s;

constexpr auto kSilenceOfAbandonedJob = 15min;

void tidy(storage::Database& database) {
  database.transact([](storage::Connection& sql) {
    storage::close_silent_jobs(sql, now() - kSilenceOfAbandonedJob);
  });
}

}  // namespace

std::jthread start_maintenance(storage::Database& database, HealthWatch& health) {
  return std::jthread{[&database, &health](const std::stop_token& stop) {
    std::string last_trouble;
    do {
      std::string trouble;
      // One chore's lasting failure must not stop the other.
      const auto attempt = [&](auto chore) {
        try {
          chore();
        } catch (const std::exception& error) {
          trouble = error.what();
        }
      };
      attempt([&] { health.tend(now()); });
      attempt([&] { tidy(database); });
      if (trouble != last_trouble && trouble.empty()) log::info("the database works again");
      if (trouble != last_trouble && !trouble.empty()) log::error("{}", trouble);
      last_trouble = trouble;
    } while (pause_for(kPause, stop));
    try {
      health.flush();
    } catch (const std::exception& error) {
      log::error("the last events are lost: {}", error.what());
    }
  }};
}

}  // namespace weft::daemon
