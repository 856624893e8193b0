#pragma once

#include <array>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "model/time.h"

// Which of the stored resolutions answers for which part of a range.

namespace weft {

/// From the finest to the coarsest.
enum class Resolution : std::uint8_t { kRaw, kMinute, kHour };

inline constexpr std::array kResolutions{Resolution::kRaw, Resolution::kMinute, Resolution::kHour};

/// `raw`, `minute` or `hour`.
std::string_view to_string(Resolution resolution);

/// The time that one block holds. Raw samples are stored by the minute.
constexpr Milliseconds window_length(Resolution resolution) {
  return std::chrono::minutes{resolution == Resolution::kHour ? 60 : 1};
}

/// The window that holds `time`, up to the start of the next.
TimeRange window_at(Time time, Resolution resolution);

/// The coarsest whose windows fit into such steps without remainder.
Resolution resolution_for(Milliseconds step);

/// For each resolution, the time before which it has been dropped.
struct Horizons {
  std::array<Time, kResolutions.size()> kept_from{};

  Time of(Resolution resolution) const { return kept_from[std::size_t(resolution)]; }
  /// The finest that is still kept of that moment.
  std::optional<Resolution> finest_at(Time time) const;
};

/// The state of one fabric's history.
struct Holdings {
  Horizons horizons;
  /// The starts of the windows whose rollups do not have all of their data yet.
  std::set<Time> pending_minutes;
  std::set<Time> pending_hours;
};

struct Reading {
  Resolution resolution = Resolution::kRaw;
  TimeRange range;

  bool operator==(const Reading&) const = default;
};

/// Covers the range in order of time, at `wanted` where that can be done. Parts of windows, and
/// pending ones, are read from finer data, and what has been dropped from coarser.
std::vector<Reading> plan_readings(TimeRange range, Resolution wanted, const Holdings& holdings);

Resolution coarsest_in(const std::vector<Reading>& plan);

}  // namespace weft
