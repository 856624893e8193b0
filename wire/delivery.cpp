#include "wire/delivery.h"

#include "model/text.h"
#include "runtime/failure.h"
#include "runtime/log.h"
#include "wire/skew.h"

namespace weft::wire {
namespace {

using Outcome = Attempt::Outcome;

constexpr const char* kBacklogPath = "/api/v1/ingest?backlog=1";

Attempt judge(const Reply& reply, const std::string& url) {
  const std::string answer = fmt::format("{} answered {} {:.300}", url, reply.status, reply.body);
  switch (reply.status) {
    case 204:
      return {};
    case 422:
      log::error("{} refused a damaged batch, which is lost: {:.300}", url, reply.body);
      return {Outcome::kDamaged};
    case 401:
    case 403:
      return {Outcome::kFailed,
              fmt::format("{} refused the token; use a copy of its ingest.token", url)};
    case 409:
    case 413:
    case 500:
    case 501:
      return {Outcome::kRefused, answer};
    case 429:
      return {Outcome::kDeferred, answer};
    default:
      return {Outcome::kFailed, answer};
  }
}

template <typename Judge>
Attempt exchange(HttpClient& client, const Request& request, Deadline deadline,
                 const std::stop_token& stop, Judge judge_reply) try {
  const auto timeout = std::chrono::ceil<Milliseconds>(deadline - Deadline::clock::now());
  return judge_reply(client.send(request, timeout, stop), client.url());
} catch (const Unreachable& cause) {
  return {Outcome::kUnheard, fmt::format("cannot reach {}: {}; check that weftd runs there",
                                         client.url(), cause.what())};
} catch (const Failure& cause) {
  return {Outcome::kFailed, cause.what()};
}

/// By hand, so that compute nodes need no JSON library.
std::string quoted(const std::string& text) {
  std::string json = "\"";
  for (const char c : valid_text(text)) {
    const auto byte = static_cast<unsigned char>(c);
    json += byte < ' ' || c == '"' || c == '\\' ? fmt::format("\\u{:04x}", byte) : std::string{c};
  }
  return json + '"';
}

}  // namespace

Attempt post_batch(HttpClient& client, std::string_view batch, Urgency urgency, Deadline deadline,
                   const std::stop_token& stop) {
  const char* path = urgency == Urgency::kLive ? "/api/v1/ingest" : kBacklogPath;
  return exchange(client, {"POST", path, kBatchType, batch}, deadline, stop, judge);
}

Attempt post_bundle(HttpClient& client, std::string_view bundle, Deadline deadline,
                    const std::stop_token& stop) {
  return exchange(client, {"POST", kBacklogPath, kBatchType, bundle}, deadline, stop,
                  [](const Reply& reply, const std::string& url) {
                    return reply.status == 422 ? Attempt{Outcome::kRefused} : judge(reply, url);
                  });
}

std::string to_json(const SenderStatus& status) {
  return fmt::format(
      R"({{"program":{},"host":{},"spool":{},"version":{},"waiting_batches":{},"waiting_bytes":{},)"
      R"("limit_bytes":{},"longest_wait_ms":{},"dropped":{},"damaged":{},"disk_error":{},)"
      R"("skew_ms":{},"leaving":{}}})",
      quoted(status.program), quoted(status.host), quoted(status.spool), quoted(status.version),
      status.waiting_batches, status.waiting_bytes, status.limit_bytes, status.longest_wait.count(),
      status.dropped, status.damaged, quoted(status.disk_error),
      status.skew ? std::to_string(status.skew->count()) : "null", status.leaving);
}

Attempt report_status(HttpClient& client, const SenderStatus& status, Deadline deadline,
                      const std::stop_token& stop) {
  const std::string body = to_json(status);
  return exchange(client, {"POST", "/api/v1/senders", "application/json", body}, deadline, stop,
                  [](const Reply& reply, const std::string& url) -> Attempt {
                    if (reply.status == 200) return {.server_clock = parse_time(reply.body)};
                    // What keeps only the status out, such as an older server,
                    // must not keep batches out.
                    const bool shut_out =
                        reply.status == 401 || reply.status == 403 || reply.status >= 502;
                    return shut_out ? judge(reply, url) : Attempt{};
                  });
}

Obstacle deliver(HttpClient& client, std::string_view batch, Deadline deadline,
                 const std::stop_token& stop) {
  return post_batch(client, batch, Urgency::kLive, deadline, stop).obstacle;
}

Obstacle drain(Spool& spool, HttpClient& client, Deadline deadline) {
  Obstacle refusal;
  for (auto name = spool.oldest(); name; name = spool.oldest(*name)) {
    if (Deadline::clock::now() >= deadline) return "time ran out";
    auto batch = spool.read(*name);
    if (!batch) {
      spool.pass_over(*name);
      continue;
    }
    const Attempt attempt =
        post_batch(client, corrected(std::move(*batch), spool.correction_for(*name)),
                   Urgency::kLive, deadline);
    if (!attempt.obstacle) {
      spool.remove(*name);
    } else if (attempt.outcome == Outcome::kRefused) {
      refusal = attempt.obstacle;
    } else {
      return attempt.obstacle;
    }
  }
  return refusal;
}

}  // namespace weft::wire
