#include "model/retention.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace weft {

std::optional<std::uint64_t> parse_size(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 10> kUnits{{{"B", 1},
                                                                        {"kB", 1e3},
                                                                        {"KB", 1e3},
                                                                        {"MB", 1e6},
                                                                        {"GB", 1e9},
                                                                        {"TB", 1e12},
                                                                        {"KiB", 0x1p10},
                                                                        {"MiB", 0x1p20},
                                                                        {"GiB", 0x1p30},
                                                                        {"TiB", 0x1p40}}};
  constexpr double kLargest = 1e18;
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  std::string_view unit = text.substr(end - text.data());
  if (unit.starts_with(' ')) unit.remove_prefix(1);
  for (const auto& [name, bytes] : kUnits) {
    if (error == std::errc{} && unit == name && number * bytes >= 1 && number * bytes <= kLargest) {
      return std::llround(number * bytes);
    }
  }
  return std::nullopt;
}

std::size_t count_expired(const std::vector<StoredPeriod>& periods, const TierLimits& limits,
                          Time now) {
  std::uint64_t bytes = 0;
  for (const StoredPeriod& period : periods) bytes += period.bytes;
  std::size_t count = 0;
  for (const StoredPeriod& period : periods) {
    const bool too_old = period.time.to <= now - limits.age;
    const bool too_large = period.time.to <= now && limits.bytes && bytes > *limits.bytes;
    if (!too_old && !too_large) break;
    bytes -= period.bytes;
    ++count;
  }
  return count;
}

Forecast forecast(double bytes_per_second, bool measured, const TierLimits& limits) {
  Seconds kept = limits.age;
  if (limits.bytes && bytes_per_second > 0) {
    kept = std::min(kept, Seconds{static_cast<double>(*limits.bytes) / bytes_per_second});
  }
  return {bytes_per_second * Seconds{std::chrono::days{1}}.count(), bytes_per_second * kept.count(),
          kept, measured};
}

}  // namespace weft
