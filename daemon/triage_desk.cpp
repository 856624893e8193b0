#include "daemon/triage_desk.h"

#include "storage/triage_store.h"

namespace weft::daemon {

using storage::Connection;

TriageDesk::TriageDesk(Thresholds configured, HealthWatch& health, storage::Database& database)
    : configured_(std::move(configured)), health_(health), database_(database) {
  change([](Connection&) {});
}

std::shared_ptr<const Triage> TriageDesk::current() {
  const std::lock_guard lock{mutex_};
  return current_;
}

void TriageDesk::acknowledge(const Event& event, const std::optional<Acknowledgement>& word) {
  change([&](Connection& sql) {
    storage::store_acknowledgement(sql, event.fabric, event_id(event), word);
  });
}

void TriageDesk::set_threshold(Counter counter, std::optional<std::uint64_t> per_hour) {
  change([&](Connection& sql) { storage::store_threshold(sql, counter, per_hour); });
}

std::int64_t TriageDesk::add(const Silence& silence) {
  std::int64_t id = 0;
  change([&](Connection& sql) { id = storage::add_silence(sql, silence); });
  return id;
}

bool TriageDesk::end_silence(std::int64_t id, Time now) {
  bool ended = false;
  change([&](Connection& sql) { ended = storage::end_silence(sql, id, now); });
  return ended;
}

void TriageDesk::configure(Thresholds configured) {
  const std::lock_guard lock{mutex_};
  configured_.set(std::move(configured));
  enforce(*current_);
}

void TriageDesk::enforce(const Triage& triage) {
  Thresholds in_force = triage.thresholds;
  in_force.merge(configured_.get());
  health_.set_thresholds(std::move(in_force));
}

void TriageDesk::change(const std::function<void(Connection&)>& store) {
  const std::lock_guard one_at_a_time{changing_};
  auto triage = std::make_shared<const Triage>(database_.transact([&](Connection& sql) {
    store(sql);
    return storage::load_triage(sql);
  }));
  const std::lock_guard lock{mutex_};
  enforce(*triage);
  current_ = std::move(triage);
}

}  // namespace weft::daemon
