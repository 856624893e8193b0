#pragma once

#include <random>
#include <string>

#include "web/outlet_status.h"
#include "wire/endpoint.h"

namespace weft::daemon {

/// Follows how one endpoint's requests go: it logs each change, and says how long to back off.
/// For one thread at a time.
class Retries {
 public:
  explicit Retries(std::string endpoint) : endpoint_(std::move(endpoint)) {}

  /// Notes the result in `status`, and returns the pause that is due before another try. That
  /// doubles with each failure in a row, from a quarter of a second to half a minute.
  Milliseconds note(const wire::PostResult& result, web::DeliveryStatus& status);

 private:
  std::string endpoint_;
  Milliseconds pause_{};
  long last_status_ = 0;
  std::minstd_rand jitter_{std::random_device{}()};
};

}  // namespace weft::daemon
