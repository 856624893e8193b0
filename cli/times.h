#pragma once

#include <optional>
#include <string>
#include <string_view>

// Times as people write and read them. The numbers are Unix seconds, as in the API.

namespace weft::cli {

inline constexpr double kOneDay = 86400;

/// Reads a while before `now` (`2h`), local time (`2026-01-31`, `today` or `yesterday`,
/// `12:00[:00]`, or both), `now`, RFC 3339 or Unix seconds.
std::optional<double> parse_moment(const std::string& text, double now);

/// The same, as the API takes it; empty for empty text. Throws std::bad_optional_access.
std::string moment_parameter(const std::string& text, double now);

/// `2026-01-31 12:00:00`, in the local zone.
std::string local_time(double moment);

/// `12 ms`, `40 s`, `3 min`, `5 h` or `12 days`.
std::string describe_span(double seconds);

}  // namespace weft::cli
