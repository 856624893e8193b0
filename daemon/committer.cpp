#include "daemon/committer.h"

#include "runtime/failure.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;

constexpr Milliseconds kPatience = 5s;
/// A server that drops packets makes every try last as long as a connection may take.
constexpr Milliseconds kPatienceInOutage = 250ms;
constexpr const char* kNoAnswer = "the database is slow to answer";

}  // namespace

void Committer::commit(const std::shared_ptr<const Batch>& batch) {
  if (any_overdue()) throw Unavailable(kNoAnswer);
  const Milliseconds patience = database_.outage() ? kPatienceInOutage : kPatience;
  auto done = std::async(std::launch::async, [this, batch] { writer_.commit(*batch); });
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
