#include "model/time.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace weft {
namespace {

namespace chrono = std::chrono;

/// Removes a finite, non-negative decimal number from the front of `text`.
std::optional<double> take_number(std::string_view& text) {
  double value = 0;
  const auto [end, error] =
      std::from_chars(text.begin(), text.end(), value, std::chars_format::fixed);
  if (error != std::errc{} || !std::isfinite(value) || value < 0) return std::nullopt;
  text = {end, text.end()};
  return value;
}

/// Whether `text` starts like `shape`, in which `0` stands for any digit and `?` for anything.
bool has_shape(std::string_view text, std::string_view shape) {
  if (text.size() < shape.size()) return false;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const bool digit = text[i] >= '0' && text[i] <= '9';
    if (shape[i] == '0' ? !digit : shape[i] != '?' && shape[i] != text[i]) return false;
  }
  return true;
}

int digits_at(std::string_view text, std::size_t offset, std::size_t count) {
  int value = 0;
  for (const char digit : text.substr(offset, count)) value = value * 10 + (digit - '0');
  return value;
}

std::optional<chrono::minutes> parse_utc_offset(std::string_view text) {
  if (text == "Z" || text == "z") return chrono::minutes{0};
  if (text.size() != 6 || !has_shape(text, "?00:00")) return std::nullopt;
  const chrono::minutes offset{digits_at(text, 1, 2) * 60 + digits_at(text, 4, 2)};
  // A "+" that nobody escaped arrives from a query string as a space.
  if (text[0] == '+' || text[0] == ' ') return offset;
  if (text[0] == '-') return -offset;
  return std::nullopt;
}

std::optional<Time> parse_rfc3339(std::string_view text) {
  if (!has_shape(text, "0000-00-00?00:00:00")) return std::nullopt;
  if (text[10] != 'T' && text[10] != 't' && text[10] != ' ') return std::nullopt;
  const auto date =
      chrono::year{digits_at(text, 0, 4)} / digits_at(text, 5, 2) / digits_at(text, 8, 2);
  const int hour = digits_at(text, 11, 2);
  const int minute = digits_at(text, 14, 2);
  text.remove_prefix(17);
  const auto second = take_number(text);
  const auto offset = parse_utc_offset(text);
  if (!date.ok() || hour > 23 || minute > 59 || !second || *second >= 61 || !offset) {
    return std::nullopt;
  }
  return chrono::sys_days{date} + chrono::hours{hour} + chrono::minutes{minute} - *offset +
         chrono::round<Milliseconds>(Seconds{*second});
}

}  // namespace

std::optional<Time> parse_time(std::string_view text) {
  if (const auto time = parse_rfc3339(text)) {
    return *time >= Time{} && *time <= kLatestTime ? time : std::nullopt;
  }
  const auto seconds = take_number(text);
  if (!seconds || !text.empty() || *seconds > unix_seconds(kLatestTime)) return std::nullopt;
  return Time{chrono::round<Milliseconds>(Seconds{*seconds})};
}

std::optional<chrono::nanoseconds> parse_duration(std::string_view text) {
  static constexpr std::array<std::pair<std::string_view, double>, 8> kUnits{{{"ns", 1e-9},
                                                                              {"us", 1e-6},
                                                                              {"ms", 1e-3},
                                                                              {"s", 1},
                                                                              {"", 1},
                                                                              {"m", 60},
                                                                              {"h", 3600},
                                                                              {"d", 86400}}};
  constexpr Seconds kLongest = chrono::years{200};
  const auto number = take_number(text);
  if (!number) return std::nullopt;
  for (const auto& [unit, scale] : kUnits) {
    const Seconds duration{*number * scale};
    if (text == unit && duration <= kLongest) return chrono::round<chrono::nanoseconds>(duration);
  }
  return std::nullopt;
}

std::string to_rfc3339(Time time) {
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date{day};
  const chrono::hh_mm_ss clock{time - day};
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", int{date.year()},
                     unsigned{date.month()}, unsigned{date.day()}, clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
}

}  // namespace weft
