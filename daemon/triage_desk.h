#pragma once

#include <mutex>

#include "daemon/health_watch.h"
#include "runtime/latest.h"
#include "web/triage_routes.h"

namespace weft::daemon {

/// Keeps what admins have said in the database and in memory alike, and the health rules'
/// thresholds in step with it.
class TriageDesk : public web::TriageBook {
 public:
  TriageDesk(Thresholds configured, HealthWatch& health, storage::Database& database);

  std::shared_ptr<const Triage> current() override;
  Thresholds configured() override { return configured_.get(); }
  void acknowledge(const Event& event, const std::optional<Acknowledgement>& word) override;
  void set_threshold(Counter counter, std::optional<std::uint64_t> per_hour) override;
  std::int64_t add(const Silence& silence) override;
  bool end_silence(std::int64_t id, Time now) override;

  /// Takes the thresholds of new settings. It does not need the database.
  void configure(Thresholds configured);

 private:
  void enforce(const Triage& triage);
  void change(const std::function<void(storage::Connection&)>& store);

  Latest<Thresholds> configured_;
  HealthWatch& health_;
  storage::Database& database_;

  std::mutex changing_;  ///< Taken before mutex_.
  std::mutex mutex_;
  std::shared_ptr<const Triage> current_;
};

}  // namespace weft::daemon
