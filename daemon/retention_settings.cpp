#include "daemon/retention_settings.h"

#include <fmt/core.h>

namespace weft::daemon {

SettingGroup retention_settings() {
  constexpr Takes kReload = Takes::kReload;
  return {"History",
          {{"keep_raw", "DURATION", "7d", "How long samples are kept", kReload},
           {"keep_minute", "DURATION", "35d", "How long minutes' rollups are kept", kReload},
           {"keep_hour", "DURATION", "400d", "How long hours' rollups are kept", kReload},
           {"keep_reports", "DURATION", "7d", "How long agents' reports are kept", kReload},
           {"budget_raw", "SIZE", "", "The most disk for samples", kReload},
           {"budget_minute", "SIZE", "", "The most disk for minutes' rollups", kReload},
           {"budget_hour", "SIZE", "", "The most disk for hours' rollups", kReload},
           {"budget_reports", "SIZE", "", "The most disk for agents' reports", kReload}},
          [](const Settings& settings) { retention_from(settings); }};
}

Retention retention_from(const Settings& settings) {
  // A bare number would be seconds or bytes, where most would mean days or gigabytes, and nothing
  // brings data back.
  const auto with_unit = [&](std::string key, const char* examples) {
    const std::string value = settings.text(key).value_or("");
    if (!value.empty() && value.back() >= '0' && value.back() <= '9') {
      settings.reject(key, fmt::format("give it with its unit, such as {}", examples));
    }
    return key;
  };
  Retention retention;
  for (const StorageTier tier : kStorageTiers) {
    TierLimits& limits = retention.of(tier);
    const std::string keep = with_unit(fmt::format("keep_{}", to_string(tier)), "12h or 30d");
    limits.age = settings.duration(keep, std::chrono::seconds{1}).value_or(limits.age);
    limits.bytes = settings.size(with_unit(fmt::format("budget_{}", to_string(tier)), "500GB"));
  }
  return retention;
}

}  // namespace weft::daemon
