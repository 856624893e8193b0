#include "daemon/outlets/alert_post.h"

#include <algorithm>

#include "daemon/outlets/retries.h"
#include "runtime/clock.h"
#include "runtime/failure.h"
#include "runtime/log.h"
#include "runtime/pause.h"
#include "storage/alert_store.h"
#include "web/alert_payloads.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;
using analysis::Notice;

constexpr auto kTimeout = 10s;
constexpr std::size_t kNoticesAtOnce = 100;
/// Alertmanager keeps alerts in memory only, so it is reminded of them. It makes no new
/// notification of that.
constexpr auto kReminderPeriod = 1min;
/// Without a reminder it clears an alert after this long, which a restart of weftd must not reach.
constexpr auto kValidity = 1h;

/// The fault is in this request, and repeating it would block all that follow. A wrong token or
/// path is somebody's to mend, and the alerts wait for that.
bool is_hopeless(long status) { return status == 400 || status == 413 || status == 422; }

std::vector<std::string> keys_of(const std::vector<Receiver>& receivers) {
  std::vector<std::string> keys(receivers.size());
  std::ranges::transform(receivers, keys.begin(), &Receiver::key);
  return keys;
}

std::string payload_of(Receiver::Kind kind, std::span<const Notice> notices) {
  if (kind == Receiver::Kind::kWebhook)
    return web::webhook_payload(notices[0].alert, notices[0].of_ending);
  std::vector<Alert> alerts;
  for (const Notice& notice : notices) {
    if (alerts.empty() || alerts.back().id != notice.alert.id) alerts.push_back(notice.alert);
  }
  return web::alertmanager_payload(alerts, now() + kValidity);
}

}  // namespace

AlertPost::AlertPost(std::vector<Receiver> receivers, std::vector<AlertRecord> unsettled,
                     storage::Database& database)
    : receivers_(std::move(receivers)),
      database_(database),
      ledger_(keys_of(receivers_), std::move(unsettled)),
      statuses_(receivers_.size()) {
  threads_.emplace_back([this](const std::stop_token& stop) { store(stop); });
  for (std::size_t index = 0; index < receivers_.size(); ++index)
    threads_.emplace_back([this, index](const std::stop_token& stop) { deliver(index, stop); });
}

AlertPost::~AlertPost() {
  for (std::jthread& thread : threads_) thread.request_stop();
  threads_.clear();
  try {
    flush();
  } catch (const std::exception& error) {
    log::error("the last changes to alerts are lost, and may be sent again: {}", error.what());
  }
}

void AlertPost::update(const std::vector<Alert>& changes, const Triage& triage) {
  const std::lock_guard lock{mutex_};
  ledger_.update(changes, triage, now());
  announce_news();
}

/// With the mutex held.
void AlertPost::announce_news() {
  ++news_count_;
  news_.notify_all();
}

void AlertPost::await_news(std::uint64_t& seen, const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  news_.wait(lock, stop, [&] { return news_count_ != seen; });
  seen = news_count_;
}

void AlertPost::flush() {
  const std::lock_guard one_at_a_time{flushing_};
  std::unique_lock lock{mutex_};
  const auto changed = ledger_.unstored();
  lock.unlock();
  if (changed.empty()) return;
  database_.transact([&](storage::Connection& sql) {
    for (const auto& entry : changed) storage::store_alert(sql, entry.record);
  });
  lock.lock();
  ledger_.mark_stored(changed);
  announce_news();
}

void AlertPost::store(const std::stop_token& stop) {
  for (std::uint64_t seen = 0; !stop.stop_requested(); await_news(seen, stop)) {
    try {
      flush();
    } catch (const Unavailable&) {
      pause_for(1s, stop);  // Ingest has logged the outage.
    } catch (const std::exception& error) {
      log::error("cannot store alerts: {}", error.what());
      pause_for(30s, stop);
    }
  }
}

void AlertPost::deliver(std::size_t index, const std::stop_token& stop) {
  const Receiver& receiver = receivers_[index];
  const bool is_webhook = receiver.kind == Receiver::Kind::kWebhook;
  wire::EndpointClient client{receiver.endpoint};
  Retries retries{receiver.name + " at " + receiver.address};
  Time next_reminder = is_webhook ? kLatestTime : now();
  std::vector<Notice> notices;
  bool reminding = false;

  for (std::uint64_t seen = 0; !stop.stop_requested();) {
    std::unique_lock lock{mutex_};
    if (notices.empty()) {
      notices = ledger_.due(receiver.key, kNoticesAtOnce, now());
      reminding = notices.empty() && now() >= next_reminder;
      if (reminding) {
        notices = ledger_.standing(receiver.key);
        next_reminder = now() + kReminderPeriod;
      }
    }
    lock.unlock();
    if (notices.empty()) {
      await_news(seen, stop);
      continue;
    }

    const auto sent =
        std::span{notices}.first(is_webhook ? 1 : std::min(notices.size(), kNoticesAtOnce));
    const wire::PostResult result = client.post(payload_of(receiver.kind, sent), kTimeout);
    lock.lock();
    web::DeliveryStatus& status = statuses_[index];
    const Milliseconds pause = retries.note(result, status);
    if (result.error.empty() || is_hopeless(result.status)) {
      for (const Notice& notice : sent) ledger_.discharge(receiver.key, notice);
      if (!reminding) (result.error.empty() ? status.delivered : status.dropped) += sent.size();
      notices.erase(notices.begin(), notices.begin() + std::ssize(sent));
      announce_news();
    } else {
      notices.clear();
      if (!is_webhook) next_reminder = now();  // It may have restarted.
      lock.unlock();
      pause_for(pause, stop);
    }
  }
}

std::vector<AlertRecord> AlertPost::with_deliveries(std::vector<Alert> alerts) const {
  std::vector<AlertRecord> records;
  const std::lock_guard lock{mutex_};
  for (Alert& alert : alerts) {
    const AlertRecord* known = ledger_.record_of(alert);
    records.push_back(known != nullptr ? *known : AlertRecord{});
    records.back().alert = std::move(alert);
  }
  return records;
}

std::vector<web::ReceiverStatus> AlertPost::receivers() const {
  std::vector<web::ReceiverStatus> all;
  const std::lock_guard lock{mutex_};
  for (std::size_t index = 0; index < receivers_.size(); ++index) {
    const Receiver& receiver = receivers_[index];
    const auto debt = ledger_.debt(receiver.key);
    web::DeliveryStatus status = statuses_[index];
    status.waiting = debt.waiting;
    status.dropped += debt.given_up;
    all.push_back({receiver.name, to_string(receiver.kind), receiver.address, std::move(status)});
  }
  return all;
}

}  // namespace weft::daemon
