#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft {

using Milliseconds = std::chrono::milliseconds;
using Seconds = std::chrono::duration<double>;

/// Wall-clock time, to the millisecond.
using Time = std::chrono::sys_time<Milliseconds>;

/// Both ends are included.
struct TimeRange {
  Time from;
  Time to;

  Milliseconds length() const { return to - from; }
  bool operator==(const TimeRange&) const = default;
};

constexpr std::int64_t unix_ms(Time time) { return time.time_since_epoch().count(); }
constexpr Time from_unix_ms(std::int64_t ms) { return Time{Milliseconds{ms}}; }
constexpr double unix_seconds(Time time) { return Seconds{time.time_since_epoch()}.count(); }

/// Times from outside must lie between 1970 and this, so that arithmetic on them cannot overflow.
inline constexpr Time kLatestTime = std::chrono::sys_days{std::chrono::year{9999} / 1 / 1};

/// Reads Unix seconds (`1700000000.25`) or RFC 3339 (`2026-01-31T12:00:00+01:00`).
std::optional<Time> parse_time(std::string_view text);

/// Reads a number and a unit (ns, us, ms, s, m, h, d). A bare number is in seconds.
std::optional<std::chrono::nanoseconds> parse_duration(std::string_view text);

/// RFC 3339 in UTC, with milliseconds.
std::string to_rfc3339(Time time);

}  // namespace weft
