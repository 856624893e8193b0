#include "cli/command.h"

#include <fmt/core.h>

#include <charconv>

#include "cli/times.h"
#include "model/hostlist.h"
#include "model/records.h"

namespace weft::cli {

const std::vector<Option> kGlobalOptions{
    {"--server", "URL", "Where weftd listens; by default $WEFT_SERVER"},
    {"--token-file", "FILE", "The file that holds the token; by default $WEFT_TOKEN_FILE"},
    {"--ca-file", "FILE",
     "Who signed weftd's certificate; by default $WEFT_CA_FILE, or the system's list"},
    {"--munge-socket", "PATH",
     "The munged that names you if you have no token; by default $WEFT_MUNGE_SOCKET, or the usual "
     "one"},
    {"--state-dir", "DIR", "Where hooks spool; by default $WEFT_STATE_DIR, or /var/lib/weft"},
    {"--help", "", "Describe the command"},
};
const std::string kNodeHelp =
    "A node is a host, a name or a GUID, and a port is NODE/PORT or NODE:PORT.";
const std::string kTimeHelp =
    "A time is a while ago (90m, 2h, 7d), local time (yesterday, 08:00, 2026-01-31 08:00) or RFC "
    "3339.";

Option time_option(std::string name, std::string help) {
  return {.name = std::move(name),
          .value = "TIME",
          .help = std::move(help),
          .check = [](const std::string& text) {
            return parse_moment(text, 7 * kOneDay)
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

Option hostlist_option(std::string name, std::string help) {
  const auto check = [](const std::string& text) -> std::string {
    try {
      return expand_hostlist(text).empty() ? "it is empty" : "";
    } catch (const std::invalid_argument& cause) {
      return cause.what();
    }
  };
  return {.name = std::move(name), .value = "HOSTS", .help = std::move(help), .check = check};
}

std::vector<Option> options_of(const Command& command) {
  std::vector<Option> options;
  if (command.takes_fabric) {
    options.push_back({.name = "--fabric",
                       .value = "NAME",
                       .help = "The fabric, where weftd has several",
                       .check = [](const std::string& name) {
                         return is_fabric_name(name)
                                    ? ""
                                    : "a fabric's name has " + std::string{kFabricNameRule};
                       }});
  }
  if (command.takes_json) options.push_back({"--json", "", "Print JSON"});
  if (command.takes_csv)
    options.push_back(
        {.name = "--csv", .help = "Print CSV", .excludes = command.takes_json ? "--json" : ""});
  options.insert(options.end(), command.options.begin(), command.options.end());
  return options;
}

std::string Call::text(const std::string& name) const {
  return has(name) ? values.at(name).back() : "";
}

}  // namespace weft::cli
