#include "daemon/outlets/remote_writer.h"

#include "daemon/outlets/retries.h"
#include "runtime/clock.h"
#include "runtime/log.h"
#include "runtime/pause.h"

namespace weft::daemon {
namespace {

constexpr std::chrono::seconds kTimeout{30};

/// The protocol forbids repeating any other refusal: it would never succeed, and block the rest.
bool may_pass(long status) { return status == 0 || status == 429 || status >= 500; }

}  // namespace

void RemoteWriter::start(Gather gather) {
  sending_ = std::jthread{[this](const std::stop_token& stop) { send(stop); }};
  sampling_ = std::jthread{
      [this, gather = std::move(gather)](const std::stop_token& stop) { sample(gather, stop); }};
}

web::DeliveryStatus RemoteWriter::status() const {
  const std::lock_guard lock{mutex_};
  return status_;
}

void RemoteWriter::sample(const Gather& gather, const std::stop_token& stop) {
  WriteEncoder encoder{plan_.labels, [this](WriteRequest request) { enqueue(std::move(request)); }};
  do {
    try {
      encoder.round(now(), gather);
    } catch (const std::exception& error) {
      log::error("a round of remote write failed: {}", error.what());
    }
  } while (pause_for(plan_.interval - now().time_since_epoch() % plan_.interval, stop));
}

void RemoteWriter::enqueue(WriteRequest request) {
  const std::lock_guard lock{mutex_};
  queued_bytes_ += request.body.size();
  status_.waiting += request.samples;
  queue_.push_back(std::move(request));
  while (queued_bytes_ > plan_.buffer_bytes && queue_.size() > 1) {
    if (!std::exchange(overflowing_, true))
      log::error("remote_write_buffer is full, so the oldest samples are dropped");
    queued_bytes_ -= queue_.front().body.size();
    status_.waiting -= queue_.front().samples;
    status_.dropped += queue_.front().samples;
    queue_.pop_front();
  }
  queued_.notify_one();
}

std::optional<WriteRequest> RemoteWriter::dequeue(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  if (queue_.empty()) overflowing_ = false;
  queued_.wait(lock, stop, [this] { return !queue_.empty(); });
  if (stop.stop_requested()) return std::nullopt;
  WriteRequest request = std::move(queue_.front());
  queue_.pop_front();
  queued_bytes_ -= request.body.size();
  return request;
}

void RemoteWriter::send(const std::stop_token& stop) {
  wire::Endpoint endpoint = plan_.endpoint;
  for (const char* header : {"Content-Type: application/x-protobuf", "Content-Encoding: snappy",
                             "X-Prometheus-Remote-Write-Version: 0.1.0"}) {
    endpoint.headers.emplace_back(header);
  }
  Retries retries{"remote write at " + wire::split_url(endpoint.url).value().origin};
  wire::EndpointClient client{std::move(endpoint)};
  while (const auto request = dequeue(stop)) {
    for (Milliseconds pause{}; pause_for(pause, stop);) {
      const wire::PostResult result = client.post(request->body, kTimeout, stop);
      if (stop.stop_requested()) return;
      const std::lock_guard lock{mutex_};
      pause = retries.note(result, status_);
      if (may_pass(result.status)) continue;
      (result.error.empty() ? status_.delivered : status_.dropped) += request->samples;
      status_.waiting -= request->samples;
      break;
    }
  }
}

}  // namespace weft::daemon
