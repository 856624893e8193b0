#include "cli/check.h"

#include <fmt/core.h>

#include "cli/api.h"
#include "cli/command.h"
#include "cli/events.h"
#include "cli/terminal.h"

namespace weft::cli {
namespace {

Verdict ask_server(const Common& common, const std::string& host) try {
  Api api{common.server, std::chrono::seconds{3}};
  std::vector<Json> replies;
  for (const Json& fabric : api.fabrics(common.fabric)) {
    if (fabric["imported"].flag()) continue;
    replies.push_back(api.get("/fabrics/" + fabric["name"].text() + "/health", {{"host", host}}));
  }
  return judge_host(replies);
} catch (const std::exception& error) {
  return {kCannotTell, {error.what()}};
}

}  // namespace

Verdict judge_host(const std::vector<Json>& replies) {
  if (replies.empty()) return {kCannotTell, {"an imported fabric has no live data"}};
  std::vector<std::string> faults;
  std::vector<std::string> doubts;
  std::vector<std::string> rails_up;
  std::vector<std::string> searched;
  bool is_on_stale_fabric = false;
  for (const Json& reply : replies) {
    const std::string fabric = reply["fabric"]["name"].text();
    const std::size_t rails = reply["rails"].integer();
    const std::vector<Json> incidents = reply["incidents"].items();
    const bool belongs = rails > 0 || !incidents.empty();
    searched.push_back(fabric);
    if (reply["fabric"]["stale"].flag()) {
      doubts.push_back(fmt::format("the data of {} is stale", fabric));
      is_on_stale_fabric = is_on_stale_fabric || belongs;
      continue;
    }
    const std::size_t earlier = faults.size();
    for (const Json& incident : incidents) {
      if (is_trouble(incident)) faults.push_back(fabric + ": " + incident["message"].text());
    }
    if (rails > 0) {
      rails_up.push_back(fmt::format("{} up on {}", counted(rails, "rail"), fabric));
    } else if (belongs && faults.size() == earlier) {
      faults.push_back("no link is up on " + fabric);
    }
  }
  if (!faults.empty()) return {kNotFine, faults};
  if (is_on_stale_fabric || (rails_up.empty() && !doubts.empty())) return {kCannotTell, doubts};
  if (rails_up.empty()) return {kNotFine, {"no adapter of this host is on " + listed(searched)}};
  return {kFine, rails_up};
}

namespace {

int run_check(const Common& common, const std::string& host) {
  const auto [status, reasons] = ask_server(common, host);
  const char* word = status == kFine ? "healthy" : status == kNotFine ? "unhealthy" : "unknown";
  if (common.json) {
    print_json(Json::object({{"host", host}, {"verdict", word}, {"reasons", reasons}}));
  } else {
    // One line, since it becomes the reason for draining the node.
    print_line(fmt::format("{} {}: {}", host, word, listed(reasons, 3)));
  }
  return status;
}

}  // namespace

Command check_command() {
  return {
      .name = "check",
      .summary = "Whether a host's links are sound, as an exit status",
      .details =
          "Exit status: 0 healthy; 1 an open incident on its links, or not on the fabric;\n"
          "3 unknown, because weftd cannot be asked or its data is stale.",
      .examples = {R"x(weft check "$(hostname -s)"; [ $? -ne 1 ]  # passes while weftd is down)x"},
      .options = {{.name = "host", .value = "HOST", .help = "The host's name", .required = true}},
      .run = [](const Call& call) { return run_check(call, call.text("host")); },
      .status_on_failure = kCannotTell};
}

}  // namespace weft::cli
