#include "daemon/committer.h"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include "runtime/failure.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;

/// As many as the server has for uploads.
constexpr std::size_t kThreads = 4;
constexpr Milliseconds kPatience = 5s;
/// A server that drops packets makes every try last as long as a connection may take.
constexpr Milliseconds kPatienceInOutage = 250ms;
constexpr const char* kNoAnswer = "the database is slow to answer";

}  // namespace

struct Committer::Threads {
  boost::asio::thread_pool pool{kThreads};
};

Committer::Committer(storage::Database& database)
    : database_(database), writer_(database), threads_(std::make_unique<Threads>()) {}

Committer::~Committer() = default;

void Committer::commit(const std::shared_ptr<const std::vector<Batch>>& batches,
                       const std::function<void()>& meanwhile) {
  if (any_overdue()) {
    meanwhile();
    throw Unavailable(kNoAnswer);
  }
  const Milliseconds patience = database_.outage() ? kPatienceInOutage : kPatience;
  std::packaged_task<void()> write{[this, batches] { writer_.commit(*batches); }};
  std::future<void> done = write.get_future();
  boost::asio::post(threads_->pool, [task = std::move(write)]() mutable { task(); });
  meanwhile();
  if (done.wait_for(patience) == std::future_status::ready) return done.get();
  const std::lock_guard lock{mutex_};
  overdue_.push_back(std::move(done));
  throw Unavailable(kNoAnswer);
}

std::optional<std::string> Committer::outage() {
  return any_overdue() ? kNoAnswer : database_.outage();
}

bool Committer::any_overdue() {
  const std::lock_guard lock{mutex_};
  overdue_.remove_if(
      [](const auto& done) { return done.wait_for(0s) == std::future_status::ready; });
  return !overdue_.empty();
}

}  // namespace weft::daemon
