#include "collectors/fabric/outbox.h"

#include <algorithm>

namespace weft::fabric {
namespace {

bool is_sweep(const std::vector<Record>& batch) {
  return std::holds_alternative<Sweep>(batch.front());
}

}  // namespace

Outbox::Outbox(wire::Sender& sender)
    : sender_(sender), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Outbox::post(std::vector<Record> batch) {
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [&] { return !is_sweep(batch) || std::ranges::none_of(batches_, is_sweep); });
  batches_.push_back(std::move(batch));
  changed_.notify_all();
}

void Outbox::run(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  while (changed_.wait(lock, stop, [this] { return !batches_.empty(); })) {
    std::vector<Record> batch = std::move(batches_.front());
    batches_.pop_front();
    changed_.notify_all();
    lock.unlock();
    sender_.send(std::move(batch));
    lock.lock();
  }
}

}  // namespace weft::fabric
