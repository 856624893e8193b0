#include "collectors/fabric/engine.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace weft::fabric {
namespace {

using namespace std::chrono_literals;

/// The kernel reports timeouts itself. Our own deadline, this much later, is for when it does not.
constexpr Milliseconds kGrace = 200ms;
/// After this, a request to an unknown device stops holding up those to other unknown devices.
constexpr Milliseconds kPatience = 20ms;
constexpr Milliseconds kFirstPause = 2ms;
constexpr unsigned kMostDeferrals = 7;
/// Unused time under the ceiling is good for this long, since no wait is shorter than 1 ms.
constexpr Milliseconds kBurst = 5ms;
constexpr unsigned kMostSilences = 2;
constexpr unsigned kRepliesPerStep = 256;

}  // namespace

std::string to_string(const RequestCounts& counts) {
  std::string text = std::to_string(counts.sent) + " sent";
  const auto mention = [&](std::uint64_t count, const char* what) {
    if (count > 0) text += ", " + std::to_string(count) + " " + what;
  };
  mention(counts.timeouts, "timed out");
  mention(counts.send_errors, "not taken by the adapter");
  mention(counts.busy, "found the device busy");
  mention(counts.redirects, "redirected");
  mention(counts.late, "late replies");
  mention(counts.duplicate, "duplicate replies");
  mention(counts.stray, "stray replies");
  mention(counts.malformed, "malformed replies");
  return text;
}

Engine::Engine(Transport& transport, Limits limits, Access access)
    : transport_(transport), limits_(limits), access_(std::move(access)) {
  smps_.room = limits.smps;
  counters_.room = limits.counter_requests;
  for (Lane* lane : {&counters_, &smps_}) lane->background_room = lane->room - lane->room / 4;
}

void Engine::submit(Guid device, const Request& request, Handler handler, Effort effort) {
  Task task{.device = device,
            .request = request,
            .handler = std::move(handler),
            .effort = effort,
            .failures = effort == Effort::kOtherTries ? 1U : 0U};
  if (effort == Effort::kAtOnce) return resume(std::move(task));
  lane_of(task).queue_of(task).push_back(std::move(task));
}

void Engine::step(Instant latest) {
  refill();
  Arrival arrival;
  Instant until = std::min(latest, next_check_);
  // Replies are read before deadlines are judged, so a pause of our own times nothing out.
  for (unsigned i = 0; i < kRepliesPerStep && transport_.receive(arrival, until); ++i) {
    dispatch(arrival);
    refill();
    until = {};
  }
  if (now() >= next_check_) check_clocks();
}

Engine::Lane& Engine::lane_of(const Task& task) {
  return task.request.mad_class == MadClass::kPerformance ? counters_ : smps_;
}

Milliseconds Engine::timeout_of(const Task& task) const {
  return limits_.timeout * (1 << task.failures);
}

Address Engine::destination_of(const Task& task) const {
  Address address = address_of(task.request);
  if (task.request.mad_class != MadClass::kPerformance) return address;
  const auto found = redirections_.find(task.request.lid);
  if (found != redirections_.end() && found->second.device == task.device) {
    return found->second.target;
  }
  address.service_level = access_.service_level;
  return address;
}

std::uint64_t Engine::key_of(const Request& request) const {
  const bool local =
      request.mad_class == MadClass::kSubnetDirected && request.route.exits().empty();
  return access_.keys.key_of(local ? access_.local_port : request.route.destination());
}

Instant Engine::next_check_of(const Task& task) const {
  const bool blocks_others = task.admitted && task.device == kUnknownDevice;
  return task.sent + (blocks_others ? kPatience : timeout_of(task) + kGrace);
}

void Engine::resume(Task task) { lane_of(task).queue_of(task).push_front(std::move(task)); }

/// Hands the task's part of the allowance to the next in line for the same device.
void Engine::release(Task& task) {
  if (!std::exchange(task.admitted, false)) return;
  Lane& lane = lane_of(task);
  const auto entry = lane.devices.find(task.device);
  Device& device = entry->second;
  if (!device.waiting.empty()) {
    device.waiting.front().admitted = true;
    resume(std::move(device.waiting.front()));
    device.waiting.pop_front();
  } else if (--device.admitted == 0) {
    lane.devices.erase(entry);
  }
}

/// The lanes take turns, so that neither can use up the ceiling.
void Engine::refill() {
  for (;;) {
    const bool smps_first = last_transaction_ % 2 != 0;
    if (!launch_next(smps_first ? smps_ : counters_) &&
        !launch_next(smps_first ? counters_ : smps_)) {
      return;
    }
  }
}

bool Engine::launch_next(Lane& lane) {
  while (lane.room > 0) {
    const bool background = lane.ready.empty();
    std::deque<Task>& queue = background ? lane.background : lane.ready;
    if (queue.empty() || (background && lane.background_room == 0)) return false;
    Task& task = queue.front();
    if (!task.admitted) {
      Device& device = lane.devices[task.device];
      if (device.admitted == limits_.per_device) {
        device.waiting.insert(background ? device.waiting.end() : device.waiting.begin(),
                              std::move(task));
        queue.pop_front();
        continue;
      }
      ++device.admitted;
      task.admitted = true;
    }
    if (!under_ceiling()) return false;
    launch(std::move(task));
    queue.pop_front();
    return true;
  }
  return false;
}

/// Pays for one attempt, or else arranges to wake when it can.
bool Engine::under_ceiling() {
  if (limits_.per_second == 0) return true;
  const Instant present = now();
  if (present < paid_until_) {
    next_check_ = std::min(next_check_, paid_until_);
    return false;
  }
  paid_until_ =
      std::max(paid_until_, present - kBurst) + std::chrono::nanoseconds{1s} / limits_.per_second;
  return true;
}

/// A datagram that the transport did not take keeps its place until its deadline, like one that
/// was lost, which slows the engine down while the adapter is short of room.
void Engine::launch(Task task) {
  const std::uint32_t transaction = ++last_transaction_;
  const bool taken =
      transport_.send(destination_of(task), encode(task.request, transaction, key_of(task.request)),
                      timeout_of(task));
  ++(taken ? counts_.sent : counts_.send_errors);
  --lane_of(task).room;
  if (task.effort == Effort::kBackground) --lane_of(task).background_room;
  task.sent = now();
  next_check_ = std::min(next_check_, next_check_of(task));
  flights_.emplace(transaction, std::move(task));
}

Engine::Task Engine::land(Flights::iterator flight, bool answered) {
  past_[flight->first % past_.size()] = {flight->first, answered};
  Task task = std::move(flight->second);
  flights_.erase(flight);
  ++lane_of(task).room;
  if (task.effort == Effort::kBackground) ++lane_of(task).background_room;
  return task;
}

void Engine::dispatch(const Arrival& arrival) {
  const auto transaction = transaction_of(arrival);
  if (!transaction) {
    ++counts_.malformed;
    return;
  }
  const auto flight = flights_.find(*transaction);
  if (flight == flights_.end()) {
    if (!arrival.timed_out) count_unexpected(*transaction);
    return;
  }
  if (arrival.timed_out) return retry(land(flight, false));

  switch (status_of(arrival, flight->second.request)) {
    case ReplyStatus::kGood:
      return finish(land(flight, true), {Outcome::kAnswered, payload_of(arrival.mad)});
    case ReplyStatus::kRefused:
      return finish(land(flight, true), {Outcome::kRefused});
    case ReplyStatus::kRedirect:
      return redirect(land(flight, true), arrival.mad);
    case ReplyStatus::kBusy:
      ++counts_.busy;
      return defer(land(flight, true));
    case ReplyStatus::kMalformed:
      ++counts_.malformed;  // The real reply may yet come.
  }
}

void Engine::count_unexpected(std::uint32_t transaction) {
  const PastAttempt& past = past_[transaction % past_.size()];
  if (transaction == 0 || past.transaction != transaction) {
    ++counts_.stray;
  } else {
    ++(past.answered ? counts_.duplicate : counts_.late);
  }
}

void Engine::redirect(Task task, const Mad& reply) {
  ++counts_.redirects;
  const auto target = redirection_in(reply);
  if (!target || ++task.deferrals > kMostDeferrals) {
    redirections_.erase(task.request.lid);
    return finish(std::move(task), {Outcome::kUnanswered});
  }
  redirections_[task.request.lid] = {task.device, *target};
  resume(std::move(task));
}

void Engine::retry(Task task) {
  ++counts_.timeouts;
  // The agent may have moved again, and only the first address can say where to.
  if (task.request.mad_class == MadClass::kPerformance) redirections_.erase(task.request.lid);
  if (task.effort == Effort::kFirstTry || task.effort == Effort::kAtOnce) {
    return finish(std::move(task), {Outcome::kUnanswered});
  }
  if (++task.failures >= limits_.attempts) return give_up(std::move(task));
  resume(std::move(task));
}

/// What waits for a device that has plainly fallen silent is not sent at all.
void Engine::give_up(Task task) {
  std::list<Task> hopeless;
  if (task.admitted && task.device != kUnknownDevice) {
    Device& device = lane_of(task).devices.at(task.device);
    if (++device.silences >= kMostSilences) hopeless.swap(device.waiting);
  }
  finish(std::move(task), {Outcome::kUnanswered});
  for (const Task& other : hopeless) other.handler({Outcome::kUnanswered});
}

void Engine::defer(Task task) {
  if (task.deferrals >= kMostDeferrals) return finish(std::move(task), {Outcome::kUnanswered});
  const Instant due = now() + kFirstPause * (1 << task.deferrals++);
  next_check_ = std::min(next_check_, due);
  paused_.emplace(due, std::move(task));
}

void Engine::finish(Task task, const Reply& reply) {
  if (reply && task.admitted) lane_of(task).devices.at(task.device).silences = 0;
  release(task);
  task.handler(reply);
}

void Engine::check_clocks() {
  const Instant present = now();
  while (!paused_.empty() && paused_.begin()->first <= present) {
    resume(std::move(paused_.extract(paused_.begin()).mapped()));
  }
  next_check_ = paused_.empty() ? Instant::max() : paused_.begin()->first;

  std::vector<std::uint32_t> expired;
  for (auto& [transaction, task] : flights_) {
    if (task.device == kUnknownDevice && next_check_of(task) <= present) release(task);
    if (next_check_of(task) <= present) {
      expired.push_back(transaction);
    } else {
      next_check_ = std::min(next_check_, next_check_of(task));
    }
  }
  for (const auto transaction : expired) retry(land(flights_.find(transaction), false));
}

}  // namespace weft::fabric
