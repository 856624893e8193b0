#include "cli/check.h"

#include <fmt/core.h>

#include "cli/api.h"
#include "cli/command.h"
#include "cli/events.h"
#include "cli/terminal.h"
#include "model/hostlist.h"

namespace weft::cli {
namespace {

Verdict ask_server(std::optional<Api>& connected, const Common& common,
                   const std::string& host) try {
  Api& api = connected ? *connected : connected.emplace(common.server, std::chrono::seconds{3});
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

int run_check(const Call& call) {
  std::optional<Api> api;
  std::vector<Json> rows;
  int worst = kFine;
  for (const std::string& host : expand_hostlist(call.text("hosts"))) {
    const auto [status, reasons] = ask_server(api, call, host);
    const char* word = status == kFine ? "healthy" : status == kNotFine ? "unhealthy" : "unknown";
    rows.push_back(Json::object({{"host", host}, {"verdict", word}, {"reasons", reasons}}));
    if (call.json) {
      print_json(rows.back());
    } else if (!call.csv) {
      // One line, since it becomes the reason for draining the node.
      print_line(fmt::format("{} {}: {}", host, word, listed(reasons, 3)));
    }
    if (worst != kNotFine && status != kFine) worst = status;
  }
  if (call.csv) print_csv(rows);
  return worst;
}

}  // namespace

Command check_command() {
  Option hosts = hostlist_option("hosts", "A host, or a hostlist for a line each");
  hosts.required = true;
  return {
      .name = "check",
      .summary = "Whether a host's links are sound, as an exit status",
      .details =
          "Exit status: 0 healthy; 1 an open incident on its links, or not on the fabric;\n"
          "3 unknown, because weftd cannot be asked or its data is stale.",
      .examples = {R"x(weft check "$(hostname -s)"; [ $? -ne 1 ]  # passes while weftd is down)x",
                   "weft check 'n[001-128]'"},
      .options = {hosts},
      .run = run_check,
      .status_on_failure = kCannotTell,
      .takes_csv = true};
}

}  // namespace weft::cli
