#include "web/arguments.h"

#include <fmt/core.h>

#include <charconv>
#include <limits>

#include "model/text.h"

namespace weft::web {

std::optional<std::string> Arguments::text(std::string_view name) const {
  const auto found = fields_.find(name);
  if (found == fields_.end() || found->second.empty()) return std::nullopt;
  return valid_text(found->second);
}

std::string Arguments::required(std::string_view name) const {
  auto value = text(name);
  if (!value) throw HttpError(400, fmt::format("the parameter '{}' is missing", name));
  return std::move(*value);
}

std::optional<std::uint32_t> Arguments::number(std::string_view name, std::uint32_t least,
                                               std::uint32_t most) const {
  const auto digits = text(name);
  if (!digits) return std::nullopt;
  std::uint32_t value = 0;
  const char* last = digits->data() + digits->size();
  const auto [end, error] = std::from_chars(digits->data(), last, value);
  if (error != std::errc{} || end != last || value < least || value > most) {
    reject(name, fmt::format("a whole number from {} to {}", least, most));
  }
  return value;
}

std::optional<PortNumber> Arguments::port_number(std::string_view name) const {
  return number(name, 0, std::numeric_limits<PortNumber>::max());
}

std::optional<Time> Arguments::time(std::string_view name) const {
  const auto value = text(name);
  const auto parsed = value ? parse_time(*value) : std::nullopt;
  if (value && !parsed) reject(name, "Unix seconds or RFC 3339, such as 2026-01-31T12:00:00Z");
  return parsed;
}

std::optional<Milliseconds> Arguments::duration(std::string_view name) const {
  const auto value = text(name);
  if (!value) return std::nullopt;
  const auto parsed = parse_duration(*value);
  if (parsed < Milliseconds{1}) reject(name, "a duration of at least 1ms, such as 10 or 5m");
  return std::chrono::round<Milliseconds>(*parsed);
}

TimeRange Arguments::range() const {
  const TimeRange range{time("from").value_or(Time{}), time("to").value_or(kLatestTime)};
  if (range.from > range.to) reject("from", "no later than 'to'");
  return range;
}

std::optional<Time> Arguments::end_of_range() const {
  const auto at = time("at");
  return text("to") ? time("to") : at;
}

Guid Arguments::guid(std::string_view name) const {
  const auto parsed = parse_guid(required(name));
  if (!parsed) reject(name, "a GUID such as 0x0002c90300a1b2c3");
  return *parsed;
}

std::optional<std::string> Arguments::line(std::string_view name, std::size_t most_bytes) const {
  auto given = text(name);
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
  if (given && (given->size() > most_bytes || std::ranges::any_of(*given, is_control))) {
    reject(name, fmt::format("at most {} bytes with no control characters", most_bytes));
  }
  return given;
}

std::optional<EventKind> Arguments::event_kind(std::string_view name) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  if (const auto kind = parse_event_kind(*given)) return kind;
  reject(name, "a kind of event, such as link_down");
}

JobSelector Arguments::job() const {
  return {required("id"), text("cluster").value_or(""),
          number("attempt", 0, std::numeric_limits<std::uint32_t>::max())};
}

void Arguments::reject(std::string_view name, std::string_view expected) const {
  throw HttpError(
      400, fmt::format("'{}' must be {}, not '{:.80}'", name, expected, text(name).value_or("")));
}

}  // namespace weft::web
