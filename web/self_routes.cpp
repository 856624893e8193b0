#include "web/self_routes.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>

#include "model/text.h"
#include "runtime/clock.h"
#include "web/json.h"

namespace weft::web {
namespace {

/// Fields that a later release adds are passed over.
SenderStatus status_in(std::string_view body) try {
  const json::value in = json::parse(body);
  const auto text = [&](const char* name) {
    return valid_text(std::string_view{in.at(name).as_string()}.substr(0, 256));
  };
  const auto count = [&](const char* name) { return in.at(name).to_number<std::uint64_t>(); };
  const auto span = [&](const char* name) {
    const std::int64_t most = unix_ms(kLatestTime);
    return Milliseconds{std::clamp(in.at(name).to_number<std::int64_t>(), -most, most)};
  };
  return {.program = text("program"),
          .host = text("host"),
          .spool = text("spool"),
          .version = text("version"),
          .waiting_batches = count("waiting_batches"),
          .waiting_bytes = count("waiting_bytes"),
          .limit_bytes = count("limit_bytes"),
          .longest_wait = span("longest_wait_ms"),
          .dropped = count("dropped"),
          .damaged = count("damaged"),
          .disk_error = text("disk_error"),
          .skew = in.at("skew_ms").is_null() ? std::nullopt : std::optional{span("skew_ms")},
          .leaving = in.at("leaving").as_bool()};
} catch (const std::exception&) {
  throw HttpError(400, "the body is not a sender's status, which openapi.json describes");
}

json::object sender_json(const KnownSender& sender) {
  const SenderStatus& status = sender.status;
  const bool waiting = status.waiting_batches > 0;
  return {{"program", status.program},
          {"host", status.host},
          {"spool", status.spool},
          {"version", status.version},
          {"last_seen", to_json(sender.last_seen)},
          {"silent", sender.silent},
          {"waiting_batches", status.waiting_batches},
          {"waiting_bytes", status.waiting_bytes},
          {"limit_bytes", status.limit_bytes},
          {"oldest_waiting", waiting ? to_json(sender.last_seen - status.longest_wait) : nullptr},
          {"dropped", status.dropped},
          {"damaged", status.damaged},
          {"disk_error", null_if_empty(status.disk_error)},
          {"skew_seconds", status.skew ? to_json(Seconds{*status.skew}.count()) : nullptr}};
}

json::object ingest_json(const IngestFigures& figures) {
  return {{"committed", figures.committed},
          {"bytes", figures.bytes},
          {"damaged", figures.damaged},
          {"deferred", figures.deferred},
          {"failed", figures.failed},
          {"batches_per_second", figures.batches_per_second},
          {"bytes_per_second", figures.bytes_per_second},
          {"mean_seconds", to_json(figures.mean_seconds)}};
}

Response get_self(FrontDesk& desk, const Arguments& arguments) {
  const std::size_t limit = arguments.number("limit", 1, 100'000).value_or(200);
  const SelfHealth health = desk.health();
  json::array problems;
  for (const Problem& problem : health.problems) {
    if (problems.size() == limit) break;
    problems.push_back(json::object{{"kind", problem.kind},
                                    {"severity", to_string(problem.severity)},
                                    {"subject", problem.subject},
                                    {"message", problem.message}});
  }
  json::array senders;
  for (const KnownSender& sender : health.senders) {
    if (senders.size() == limit) break;
    senders.push_back(sender_json(sender));
  }
  return json_response({{"at", to_json(now())},
                        {"version", WEFT_VERSION},
                        {"started", to_json(health.started)},
                        {"ok", health.problems.empty()},
                        {"problems", std::move(problems)},
                        {"database", json::object{{"ok", !health.database_error},
                                                  {"error", to_json(health.database_error)},
                                                  {"private", health.private_database}}},
                        {"ingest", ingest_json(health.ingest)},
                        {"clock_step_seconds", Seconds{health.clock_step}.count()},
                        {"sender_count", health.senders.size()},
                        {"senders", std::move(senders)}});
}

}  // namespace

RouteList self_routes(FrontDesk& desk) {
  return {from_memory(query("/self", desk, get_self)),
          {"POST", kApiPrefix + "/ingest", Permission::kSend,
           [&desk](const Request& request, const Arguments& arguments) {
             desk.receive(request.body, arguments.number("backlog", 0, 1) == 1U);
             return Response{.status = 204};
           }},
          {"POST", kApiPrefix + "/senders", Permission::kSend,
           [&desk](const Request& request, const Arguments&) {
             desk.hear(status_in(request.body));
             return Response{.content_type = "application/json",
                             .body = fmt::format("{:.3f}", unix_seconds(now()))};
           }}};
}

}  // namespace weft::web
