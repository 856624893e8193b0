#include "wire/delivery.h"

#include "runtime/failure.h"
#include "runtime/log.h"

namespace weft::wire {

Obstacle deliver(HttpClient& client, std::string_view batch, Deadline deadline,
                 const std::stop_token& stop) try {
  const auto timeout = std::chrono::ceil<Milliseconds>(deadline - Deadline::clock::now());
  const Reply reply = client.post("/api/v1/ingest", batch, timeout, stop);
  switch (reply.status) {
    case 204:
      return std::nullopt;
    case 422:
      log::error("{} refused a damaged batch, which is lost: {:.300}", client.url(), reply.body);
      return std::nullopt;
    case 401:
    case 403:
      return fmt::format("{} refused the token; use a copy of its ingest.token", client.url());
    default:
      return fmt::format("{} answered {} {:.300}", client.url(), reply.status, reply.body);
  }
} catch (const Unreachable& cause) {
  return fmt::format("cannot reach {}: {}; check that weftd runs there", client.url(),
                     cause.what());
} catch (const Failure& cause) {
  return cause.what();
}

Obstacle drain(Spool& spool, HttpClient& client, Deadline deadline) {
  while (const auto name = spool.oldest()) {
    if (Deadline::clock::now() >= deadline) return "time ran out";
    const auto batch = spool.read(*name);
    if (!batch) {
      spool.pass_over(*name);
      continue;
    }
    if (auto obstacle = deliver(client, *batch, deadline)) return obstacle;
    spool.remove(*name);
  }
  return std::nullopt;
}

}  // namespace weft::wire
