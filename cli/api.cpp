#include "cli/api.h"

#include <fmt/core.h>

#include <cctype>

#include "cli/progress.h"
#include "cli/terminal.h"
#include "runtime/client_options.h"
#include "runtime/failure.h"
#include "runtime/munge.h"

namespace weft::cli {
namespace {

std::string explain(const std::string& url, const wire::Reply& reply) try {
  const std::string error = Json::parse(reply.body)["error"].text();
  return reply.status == 401 ? fmt::format("{} refused you: {}", url, error) : error;
} catch (const BadJson&) {
  return fmt::format("{} answered {}; check that it is weftd's address", url, reply.status);
}

std::string list_names(const Json& status) {
  std::vector<std::string> names;
  for (const Json& fabric : status["fabrics"].items()) names.push_back(fabric["name"].text());
  return listed(names);
}

std::string munge_authorization() try {
  return "Munge " + munge::credential(client_options().munge_socket);
} catch (const munge::Absent& cause) {
  throw Failure(
      fmt::format("no token is set, and munged cannot say who you are ({})", cause.what()),
      "give --token-file or WEFT_TOKEN_FILE a token, such as weftd's admin.token");
}

wire::ServerAddress for_person(wire::ServerAddress server) {
  server.usual_token = "admin.token";
  server.vouch = munge_authorization;
  return server;
}

}  // namespace

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text) {
    encoded += std::isalnum(c) != 0 ? std::string(1, char(c)) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

Api::Api(wire::ServerAddress server, std::chrono::milliseconds patience)
    : client_(for_person(std::move(server))), patience_(patience) {}

std::string Api::send(wire::Request request) try {
  const std::string path = fmt::format("/api/v1{}", request.path);
  request.path = path;
  request.largest_reply = std::size_t{1} << 30;
  const Progress progress{"waiting for weftd"};
  wire::Reply reply = client_.send(request, patience_);
  if (reply.status / 100 != 2) throw Refusal(reply.status, explain(client_.url(), reply));
  return std::move(reply.body);
} catch (const wire::Unreachable& cause) {
  throw Failure(fmt::format("cannot reach {}: {}", client_.url(), cause.what()),
                "check that weftd runs there");
}

Json Api::get(const std::string& path, Query query) try {
  std::string target = path;
  for (const auto& [name, value] : query) {
    if (value.empty()) continue;
    target += fmt::format("{}{}={}", target == path ? '?' : '&', name, percent_encoded(value));
  }
  return Json::parse(send({.path = target}));
} catch (const BadJson&) {
  throw Failure(client_.url() + " did not answer in JSON", "check that it is weftd's address");
}

void Api::put(const std::string& path, const Json& body) {
  send({"PUT", path, "application/json", body.serialize()});
}

Json Api::post(const std::string& path, const Json& body) {
  return Json::parse(send({"POST", path, "application/json", body.serialize()}));
}

void Api::remove(const std::string& path) { send({"DELETE", path}); }

void Api::ingest(std::string_view batch) { send({"POST", "/ingest", wire::kBatchType, batch}); }

const Json& Api::status() {
  if (!status_) status_ = get("/status");
  return *status_;
}

std::vector<Json> Api::fabrics(const std::string& name) {
  std::vector<Json> fabrics = status()["fabrics"].items();
  if (fabrics.empty()) {
    throw Failure("weftd knows no fabric yet", "start weft-collector, or run weft import");
  }
  if (name.empty()) return fabrics;
  std::erase_if(fabrics, [&](const Json& fabric) { return fabric["name"].text() != name; });
  if (fabrics.empty()) {
    throw Failure(fmt::format("there is no fabric '{}'", name),
                  "weftd has " + list_names(status()));
  }
  return fabrics;
}

std::string Api::one_fabric(const std::string& name) {
  const std::vector<Json> found = fabrics(name);
  if (found.size() > 1) {
    throw Failure("weftd has the fabrics " + list_names(status()), "choose one with --fabric");
  }
  return found[0]["name"].text();
}

void warn_if_stale(Api& api, const std::string& fabric) {
  const Json freshness = api.fabrics(fabric)[0];
  if (freshness["stale"].flag() && !freshness["imported"].flag()) {
    warn(fmt::format("the data of {} is stale; weft health says how old it is", fabric));
  }
}

}  // namespace weft::cli
