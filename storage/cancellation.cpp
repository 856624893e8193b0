#include "storage/cancellation.h"

#include <mutex>
#include <set>

#include "runtime/failure.h"
#include "runtime/log.h"
#include "runtime/pause.h"

namespace weft::storage {
namespace {

constexpr std::chrono::milliseconds kBetweenLooks{200};

struct Registry {
  std::mutex mutex;
  std::set<OpenTransaction*> open;
};

Registry& registry() {
  static Registry only;
  return only;
}

}  // namespace

OpenTransaction::OpenTransaction(std::function<void()> interrupt)
    : interrupt_(std::move(interrupt)) {
  const std::lock_guard lock{registry().mutex};
  registry().open.insert(this);
}

OpenTransaction::~OpenTransaction() {
  const std::lock_guard lock{registry().mutex};
  registry().open.erase(this);
}

void OpenTransaction::check() const {
  if (cancelled_) throw Unavailable("the query was cancelled, since weftd is stopping");
}

std::jthread cancel_slow_transactions(std::chrono::milliseconds patience) {
  return std::jthread{[patience](const std::stop_token& stop) {
    while (pause_for(kBetweenLooks, stop)) {
      const std::lock_guard lock{registry().mutex};
      for (OpenTransaction* transaction : registry().open) {
        if (std::chrono::steady_clock::now() - transaction->began_ < patience) continue;
        if (!transaction->cancelled_.exchange(true)) log::info("cancelling a slow query");
        try {
          transaction->interrupt_();
        } catch (const std::exception& error) {
          log::debug("cannot cancel a query: {}", error.what());
        }
      }
    }
  }};
}

}  // namespace weft::storage
