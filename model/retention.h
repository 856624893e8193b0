#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/time.h"

namespace weft {

/// Data that is kept for a time of its own. The first three are the resolutions.
enum class StorageTier : std::uint8_t { kRaw, kMinute, kHour, kReports };

inline constexpr std::array kStorageTiers{StorageTier::kRaw, StorageTier::kMinute,
                                          StorageTier::kHour, StorageTier::kReports};

constexpr std::string_view to_string(StorageTier tier) {
  constexpr std::array<std::string_view, kStorageTiers.size()> kNames{"raw", "minute", "hour",
                                                                      "reports"};
  return kNames[std::size_t(tier)];
}

/// Whichever limit is reached first holds.
struct TierLimits {
  Milliseconds age{};
  std::optional<std::uint64_t> bytes;
};

struct Retention {
  std::array<TierLimits, kStorageTiers.size()> limits{{{std::chrono::days{7}},
                                                       {std::chrono::days{35}},
                                                       {std::chrono::days{400}},
                                                       {std::chrono::days{7}}}};

  TierLimits& of(StorageTier tier) { return limits[std::size_t(tier)]; }
  const TierLimits& of(StorageTier tier) const { return limits[std::size_t(tier)]; }
};

/// Reads a number and a unit: B, kB, MB, GB, TB, or KiB and the like.
std::optional<std::uint64_t> parse_size(std::string_view text);

/// What one tier holds of one period, in all of its tables.
struct StoredPeriod {
  TimeRange time;
  std::uint64_t bytes = 0;
};

/// How many of `periods`, which are in order of their ends, must go from the front. None goes
/// before it is over.
std::size_t count_expired(const std::vector<StoredPeriod>& periods, const TierLimits& limits,
                          Time now);

/// What a tier comes to, once it is full.
struct Forecast {
  double bytes_per_day = 0;
  double bytes = 0;
  Seconds kept{};
  bool measured = false;  ///< It rests on this database's own data, and not on usual figures.
};

Forecast forecast(double bytes_per_second, bool measured, const TierLimits& limits);

struct CorruptBlock {
  std::string fabric;
  std::string tier;
  Time window;
  std::int64_t shard = 0;
  Time found;
  std::string cause;
};

}  // namespace weft
