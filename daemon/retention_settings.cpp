#include "daemon/retention_settings.h"

#include <fmt/core.h>

#include "runtime/failure.h"

namespace weft::daemon {

Retention retention_from(const Settings& settings) {
  Retention retention;
  const auto set = [&](StorageTier tier, const std::optional<std::string>& age,
                       const std::optional<std::string>& budget) {
    TierLimits& limits = retention.of(tier);
    if (age) {
      // A bare number would be seconds, where most would mean days, and nothing brings data back.
      const bool has_unit = !age->empty() && (age->back() < '0' || age->back() > '9');
      const auto parsed = parse_duration(*age);
      if (!has_unit || parsed < std::chrono::seconds{1}) {
        throw Failure(fmt::format("the setting keep_{} is '{}'", to_string(tier), *age),
                      "give it a duration with its unit, such as 12h or 30d");
      }
      limits.age = std::chrono::round<Milliseconds>(*parsed);
    }
    if (budget) limits.bytes = parse_size(*budget);
    if (budget && !limits.bytes) {
      throw Failure(fmt::format("the setting budget_{} is '{}'", to_string(tier), *budget),
                    "give it a size such as 500MB or 2TB");
    }
  };
  set(StorageTier::kRaw, settings.keep_raw, settings.budget_raw);
  set(StorageTier::kMinute, settings.keep_minute, settings.budget_minute);
  set(StorageTier::kHour, settings.keep_hour, settings.budget_hour);
  set(StorageTier::kReports, settings.keep_reports, settings.budget_reports);
  return retention;
}

}  // namespace weft::daemon
