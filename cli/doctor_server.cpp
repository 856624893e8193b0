#include <fmt/core.h>
#include <unistd.h>

#include <cmath>

#include "cli/doctor.h"
#include "cli/times.h"

namespace weft::cli::doctor {
namespace {

using namespace std::chrono_literals;

/// Weft's errors read "cause; remedy".
Finding from_error(std::string check, Result result, std::string_view error) {
  const std::size_t split = error.rfind("; ");
  return {std::move(check), result, std::string{error.substr(0, split)},
          std::string{split == error.npos ? "" : error.substr(split + 2)}};
}

double local_seconds() {
  return std::chrono::duration<double>{std::chrono::system_clock::now().time_since_epoch()}.count();
}

Finding examine_clock(Api& api) {
  const double asked = local_seconds();
  const double theirs = api.get("/status")["at"].number();
  const double answered = local_seconds();
  // The server read its clock at some moment between the two.
  const double ahead = std::clamp(theirs, asked, answered) - theirs;
  if (std::abs(ahead) <= 1) return {"clocks", Result::kOk, "this host's is within 1 s of weftd's"};
  return {"clocks", Result::kFailed,
          fmt::format("this host's is {:.1f} s {} weftd's", std::abs(ahead),
                      ahead > 0 ? "ahead of" : "behind"),
          "run chrony or another NTP client on both; jobs' start and end times are not corrected"};
}

Finding examine_fabric(const Json& fabric, double now) {
  const std::string name = fabric["name"].text();
  const Json sweep = fabric["last_sweep"];
  const std::string start = "see systemctl status weft-collector@" + name;
  if (fabric["imported"].flag()) return {"collector", Result::kSkipped, name + " is from a file"};
  if (sweep.is_null()) return {"collector", Result::kFailed, name + " was never swept", start};
  if (fabric["stale"].flag()) {
    return {"collector", Result::kFailed,
            fmt::format("{} has not been swept for {}", name,
                        describe_span(now - sweep["at"].number())),
            start};
  }
  if (const auto failed = sweep["failed"].integer(); failed > 0) {
    return {"collector", Result::kWarning,
            fmt::format("{} ports of {} gave no reading", failed, name),
            "see weft health, and the collector's log"};
  }
  return {"collector", Result::kOk,
          fmt::format("{} is being swept: {} ports", name, sweep["ports"].integer())};
}

void examine_self(Api& api, Findings& findings) try {
  const Json self = api.get("/self", {{"limit", "20"}});
  for (const Json& problem : self["problems"].items()) {
    const std::string kind = problem["kind"].text();
    findings.push_back(
        from_error(kind == "clock" || kind == "skew" ? "clocks" : "server",
                   problem["severity"].text() == "critical" ? Result::kFailed : Result::kWarning,
                   problem["subject"].text() + ": " + problem["message"].text()));
  }
} catch (const Refusal& refusal) {
  findings.push_back(
      {"server", Result::kSkipped, std::string{"its database and senders: "} + refusal.what()});
}

}  // namespace

std::unique_ptr<Api> examine_server(const Call& call, Findings& findings) try {
  wire::ServerAddress server = call.server;
  const std::filesystem::path own_token = call.state_directory / "viewer.token";
  if (server.token_file.empty() && ::access(own_token.c_str(), R_OK) == 0) {
    server.token_file = own_token;
  }
  auto api = std::make_unique<Api>(server, 10s);
  const std::vector<Json> fabrics = api->status()["fabrics"].items();
  findings.push_back({"server", Result::kOk, server.url + " answers, and lets you in"});
  examine_self(*api, findings);
  findings.push_back(examine_clock(*api));
  for (const Json& fabric : fabrics) findings.push_back(examine_fabric(fabric, api->now()));
  if (fabrics.empty()) {
    findings.push_back(
        {"collector", Result::kFailed, "weftd knows no fabric yet",
         "run systemctl enable --now weft-collector@NAME on a host with an adapter"});
  }
  return api;
} catch (const std::runtime_error& error) {
  const auto* refusal = dynamic_cast<const Refusal*>(&error);
  if (refusal != nullptr && refusal->status() == 403) {
    findings.push_back({"server", Result::kWarning,
                        call.server.url + " knows the token, but it may not read",
                        "for the other checks, give --token-file a viewer's token"});
  } else {
    findings.push_back(from_error("server", Result::kFailed, error.what()));
  }
  return nullptr;
}

}  // namespace weft::cli::doctor
