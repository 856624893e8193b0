#include "daemon/outlets/retries.h"

#include <algorithm>

#include "runtime/clock.h"
#include "runtime/log.h"

namespace weft::daemon {

Milliseconds Retries::note(const wire::PostResult& result, web::DeliveryStatus& status) {
  constexpr Milliseconds kShortest{250};
  constexpr Milliseconds kLongest{30'000};
  const bool was_failing = !std::exchange(status.error, result.error).empty();
  const bool same_reply = std::exchange(last_status_, result.status) == result.status;
  if (result.error.empty()) {
    if (was_failing) log::info("{} works again", endpoint_);
    status.last_success = now();
    return pause_ = {};
  }
  if (!was_failing || !same_reply)
    log::warning("cannot deliver to {}: {}", endpoint_, result.error);
  ++status.failures;
  pause_ = std::clamp(2 * pause_, kShortest, kLongest);
  const Milliseconds early{
      std::uniform_int_distribution<std::int64_t>{0, pause_.count() / 4}(jitter_)};
  return std::max<Milliseconds>(pause_ - early, result.retry_after);
}

}  // namespace weft::daemon
