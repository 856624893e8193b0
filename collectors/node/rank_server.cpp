#include "collectors/node/rank_server.h"

#include <poll.h>

#include <algorithm>

#include "runtime/clock.h"
#include "runtime/log.h"

namespace weft::node {
namespace {

using namespace std::chrono_literals;

constexpr std::ptrdiff_t kMostConnectionsPerUser = 4096;
constexpr int kMostAcceptsAtOnce = 256;
constexpr auto kGreetingTimeout = 30s;
/// Launches that end together share a batch.
constexpr auto kEndingDelay = 50ms;
constexpr auto kQuietAfterWarning = 60s;

}  // namespace

void RankServer::run(const StopSignal& stop, const std::function<void()>& tend) {
  auto report_due = Clock::now() + interval_;
  while (!stop.raised()) {
    wait_and_serve(stop, std::min(report_due, endings_due_));
    tend();
    const auto moment = Clock::now();
    if (moment >= report_due) {
      launches_.report_all(now());
      gpus_.report_all(now());
      report_due = std::max(report_due + interval_, moment + interval_ / 2);
      out_of_descriptors_ = false;
    }
    if (moment >= endings_due_) {
      launches_.report_ended(now());
      gpus_.report_ended(now());
      endings_due_ = Clock::time_point::max();
    }
  }
  // Ranks may be waiting in the backlog: one round to accept them, one to read, one to see them go.
  for (int round = 0; round < 3; ++round) wait_and_serve(stop, Clock::now());
  launches_.report_all(now());
  gpus_.report_all(now());
}

void RankServer::wait_and_serve(const StopSignal& stop, Clock::time_point until) {
  std::vector<pollfd> watched;
  watched.reserve(connections_.size() + 2);
  for (const Connection& connection : connections_) {
    // Whatever follows the greeting stays unread.
    const short events = connection.ticket ? POLLRDHUP : POLLIN;
    watched.push_back({.fd = connection.caller.socket.get(), .events = events});
  }
  watched.push_back({.fd = stop.fd(), .events = POLLIN});
  watched.push_back({.fd = out_of_descriptors_ ? -1 : socket_.fd(), .events = POLLIN});
  const auto timeout = std::chrono::ceil<Milliseconds>(until - Clock::now());
  ::poll(watched.data(), watched.size(),
         static_cast<int>(std::clamp<Milliseconds>(timeout, 0s, kGreetingTimeout).count()));

  const auto moment = Clock::now();
  for (std::size_t i = 0; i < connections_.size(); ++i) {
    Connection& connection = connections_[i];
    if (watched[i].revents == 0) {
      if (!connection.ticket && moment > connection.greeting_due) connection.caller.socket = {};
    } else if (connection.ticket) {
      sight(connection);
      connection.caller.socket = {};
      endings_due_ = std::min(endings_due_, moment + kEndingDelay);
    } else {
      greet(connection);
    }
  }
  std::erase_if(connections_, [](const Connection& c) { return !c.caller.socket; });
  if (watched.back().revents != 0) accept_callers();
}

void RankServer::accept_callers() {
  for (int i = 0; i < kMostAcceptsAtOnce; ++i) {
    auto caller = socket_.accept();
    if (!caller) {
      out_of_descriptors_ = errno == EMFILE || errno == ENFILE;
      if (out_of_descriptors_) {
        log::warning("ranks wait because there are too many open files; raise LimitNOFILE");
      }
      return;
    }
    const auto same_user = [&](const Connection& c) { return c.caller.uid == caller->uid; };
    if (std::ranges::count_if(connections_, same_user) >= kMostConnectionsPerUser) {
      refuse(caller->uid, "the user has too many connections");
    } else {
      connections_.push_back({std::move(*caller), Clock::now() + kGreetingTimeout});
    }
  }
}

void RankServer::greet(Connection& connection) {
  auto& [socket, uid, pid] = connection.caller;
  try {
    if (const auto greeting = read_greeting(socket.get())) {
      const int segment = greeting->segment.get();
      connection.is_gpu_agent = GpuAgents::takes(segment);
      connection.ticket = connection.is_gpu_agent
                              ? gpus_.admit(uid, pid, segment, greeting->resumed, now())
                              : launches_.admit(uid, segment, greeting->resumed, now());
      acknowledge(socket.get());
      sight(connection);
    }
  } catch (const BadSegment& cause) {
    refuse(uid, cause.what());
  }
  if (!connection.ticket) socket = {};
}

void RankServer::sight(const Connection& connection) {
  if (connection.is_gpu_agent) return;
  const auto& [job, rank] = *connection.ticket;
  host_.sight_rank(connection.caller.pid, {job, connection.caller.uid}, rank);
}

/// Agents try again and again, so most refusals are only counted.
void RankServer::refuse(std::uint32_t uid, std::string_view cause) {
  const bool is_quiet = Clock::now() < quiet_until_;
  if (!is_quiet) quiet_until_ = Clock::now() + kQuietAfterWarning;
  log::write(is_quiet ? log::Level::kDebug : log::Level::kWarning,
             fmt::format("refused a segment from uid {}: {} ({} so far)", uid, cause, ++refusals_));
}

}  // namespace weft::node
