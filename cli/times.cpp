#include "cli/times.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <ctime>

#include "model/time.h"

namespace weft::cli {
namespace {

std::optional<double> parse_local_time(const std::string& text) {
  for (const char* completion : {"Z", ":00Z", " 00:00:00Z"}) {
    const auto as_if_utc = parse_time(text + completion);
    if (!as_if_utc) continue;
    const auto seconds = static_cast<std::time_t>(unix_seconds(*as_if_utc));
    std::tm fields{};
    ::gmtime_r(&seconds, &fields);
    fields.tm_isdst = -1;
    return std::max(static_cast<double>(std::mktime(&fields)), 0.0);
  }
  return std::nullopt;
}

/// `yesterday`, `today 08:00` or just `08:00`, with the date in figures.
std::string with_date(const std::string& text, double now) {
  const auto date = [&](int days_ago) {
    const auto seconds = static_cast<std::time_t>(now);
    std::tm fields{};
    ::localtime_r(&seconds, &fields);
    fields.tm_mday -= days_ago;
    fields.tm_hour = 12;  // A change of the clocks cannot move noon to another day.
    return local_time(static_cast<double>(std::mktime(&fields))).substr(0, 10);
  };
  if (text.starts_with("yesterday")) return date(1) + text.substr(9);
  if (text.starts_with("today")) return date(0) + text.substr(5);
  return text.find(':') == 2 ? date(0) + ' ' + text : text;
}

}  // namespace

std::optional<double> parse_moment(const std::string& text, double now) {
  if (text == "now") return now;
  const bool has_unit = !text.empty() && std::islower(static_cast<unsigned char>(text.back())) != 0;
  if (const auto ago = parse_duration(text); ago && has_unit) {
    return std::max(now - Seconds{*ago}.count(), 0.0);
  }
  if (const auto local = parse_local_time(with_date(text, now))) return local;
  if (const auto time = parse_time(text)) return unix_seconds(*time);
  return std::nullopt;
}

std::string moment_parameter(const std::string& text, double now) {
  return text.empty() ? "" : fmt::format("{:.3f}", parse_moment(text, now).value());
}

std::string local_time(double moment) {
  const auto seconds = static_cast<std::time_t>(moment);
  std::tm fields{};
  ::localtime_r(&seconds, &fields);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T", &fields)};
}

std::string describe_span(double seconds) {
  if (seconds < 1) return fmt::format("{:.0f} ms", std::max(seconds, 0.0) * 1000);
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
  if (seconds < 172800) return fmt::format("{:.0f} h", seconds / 3600);
  return fmt::format("{:.0f} days", seconds / 86400);
}

}  // namespace weft::cli
