#include "cli/command.h"

#include <fmt/core.h>

#include <charconv>

#include "cli/times.h"

namespace weft::cli {

const std::string kNodeHelp =
    "A node is a host, a name or a GUID, and a port is NODE/PORT or NODE:PORT.";
const std::string kTimeHelp =
    "A time is a while ago (90m, 2h, 7d), local time (2026-01-31 08:00) or RFC 3339.";

Option time_option(std::string name, std::string help) {
  return {.name = std::move(name),
          .value = "TIME",
          .help = std::move(help),
          .check = [](const std::string& text) {
            return parse_moment(text, 0)
                       ? ""
                       : "'" + text + "' is not a time such as 2h or 2026-01-31 08:00";
          }};
}

Option number_option(std::string name, std::string help, std::int64_t fallback, std::int64_t least,
                     std::int64_t most) {
  const auto check = [least, most](const std::string& text) {
    std::int64_t number = 0;
    const char* end = text.data() + text.size();
    const auto read = std::from_chars(text.data(), end, number);
    const bool fits =
        read.ec == std::errc{} && read.ptr == end && number >= least && number <= most;
    return fits ? "" : fmt::format("'{}' is not a number from {} to {}", text, least, most);
  };
  return {.name = std::move(name),
          .value = "N",
          .help = std::move(help),
          .fallback = std::to_string(fallback),
          .check = check};
}

std::string Call::text(const std::string& name) const {
  return has(name) ? values.at(name).back() : "";
}

}  // namespace weft::cli
