#include "collectors/fabric/sweeper.h"

#include <algorithm>

#include "runtime/clock.h"
#include "runtime/log.h"

namespace weft::fabric {

namespace {

using enum CounterAttribute;

/// How many agents in a sweep have to show their LID for no better reason than traffic.
constexpr std::size_t kAuditsPerSweep = 128;

}  // namespace

Sweeper::Sweeper(Engine& engine, Roster& roster, SweepOptions options)
    : engine_(engine), options_(std::move(options)), began_(engine.now()) {
  sweep_.started = now();
  std::size_t port_count = 0;
  for (const auto& agent : roster.agents()) port_count += agent->ports.size();
  sweep_.samples.resize(port_count);

  std::span<PortSample> rest = sweep_.samples;
  for (const auto& agent : roster.agents()) {
    const std::size_t count = agent->ports.size();
    const bool ready = agent->state == Agent::State::kReady;
    if (ready) turns_.push_back({*agent, rest.first(count)});
    agent->missed = ready ? 0 : agent->missed + 1;
    rest = rest.subspan(count);
  }
  // Switches take the longest, so they start first.
  for (const bool several_ports : {true, false}) {
    for (Turn& turn : turns_) {
      if ((turn.samples.size() > 1) != several_ports) continue;
      for (unsigned i = 0; i < engine.limits().per_device; ++i) read_next_port(turn);
    }
  }
  roster.recall();
}

void Sweeper::read_next_port(Turn& turn) {
  if (turn.next == turn.samples.size()) return;
  const std::size_t index = turn.next++;
  turn.samples[index].port = {turn.agent.node, turn.agent.ports[index].number};
  read(turn, index, turn.agent.sets.extended != 0 ? kPortCountersExtended : kPortCounters);
}

void Sweeper::read(Turn& turn, std::size_t index, CounterAttribute attribute, Effort effort) {
  ++outstanding_;
  const Agent& agent = turn.agent;
  const auto handler = [this, &turn, index, attribute, effort](const Reply& reply) {
    if (reply.outcome == Outcome::kUnanswered && effort == Effort::kFirstTry) {
      report(turn.samples[index].port, LinkSign::kSilent);
      read(turn, index, attribute, Effort::kOtherTries);
    } else {
      note_reply(turn, index, attribute, reply);
    }
    count_down();
  };
  engine_.submit(agent.node, counter_get(agent.lid, attribute, agent.ports[index].number), handler,
                 effort);
}

void Sweeper::note_reply(Turn& turn, std::size_t index, CounterAttribute attribute,
                         const Reply& reply) {
  PortSample& sample = turn.samples[index];
  const CounterSets sets = turn.agent.sets;
  if (reply) {
    turn.answered = true;
    if (sample.known == 0) sample.at = now();
    if (attribute == kPortCounters) {
      read_basic_counters(reply.payload, sets.only_basic(), sample);
    } else {
      read_extended_counters(reply.payload, sets.extended, sample);
      if (sets.only_basic() != 0) return read(turn, index, kPortCounters);
    }
  } else if (reply.outcome == Outcome::kUnanswered) {
    note_silence(turn);
  }
  compare_with_last(turn, index);
  read_next_port(turn);
}

void Sweeper::report(PortId port, LinkSign sign) const {
  if (options_.on_sign) options_.on_sign(port, sign);
}

/// One lost port does not condemn a switch, but nor does each of a dead one's get its own timeouts.
void Sweeper::note_silence(Turn& turn) {
  if (++turn.failures > 1 || !turn.answered) turn.next = turn.samples.size();
}

void Sweeper::compare_with_last(Turn& turn, std::size_t index) {
  const PortSample& sample = turn.samples[index];
  if (sample.known == 0) return;
  WatchedPort& port = turn.agent.ports[index];
  const LastReading reading = summarise(sample, port.last.value_or(LastReading{}));
  const LastReading last = port.last.value_or(reading);
  turn.surprising |= !follows(last, reading, port.rate);
  const bool received = reading.rcv_data != last.rcv_data;
  if (received || reading.xmit_data != last.xmit_data || reading.xmit_wait != last.xmit_wait) {
    turn.agent.unvouched = std::max(turn.agent.unvouched, 1U);
  }
  if (reading.link_downed != last.link_downed) {
    report(sample.port, LinkSign::kDowned);
  } else if (!received && (turn.agent.sets.extended & mask_of(Counter::kLinkDowned)) == 0) {
    report(sample.port, LinkSign::kIdle);
  }
  port.last = reading;
  turn.nearly_full |= options_.reset_saturated &&
                      options_.totals->nearly_full(sample, turn.agent.sets.only_basic()) != 0;
}

void Sweeper::check(Turn& turn) {
  ++outstanding_;
  turn.checked = true;
  turn.agent.unvouched = 0;
  check_lid(engine_, turn.agent, [this, &turn](std::optional<bool> holds) {
    if (!holds.value_or(!turn.surprising)) {
      log::debug("LID {} may have left {}", turn.agent.lid, to_string(turn.agent.node));
      for (PortSample& sample : turn.samples) sample.known = 0;
      for (WatchedPort& port : turn.agent.ports) port.last.reset();
      turn.agent.state = Agent::State::kAbsent;
      lids_in_doubt_ = lid_moved_ = true;
    }
    count_down();
  });
}

/// Two devices with much the same counters can swap LIDs and surprise nobody.
void Sweeper::audit() {
  std::vector<Turn*> due;
  for (Turn& turn : turns_) {
    if (!turn.answered || turn.checked || !turn.agent.tells_lid) continue;
    if (turn.agent.unvouched == 0) continue;
    ++turn.agent.unvouched;
    due.push_back(&turn);
  }
  const auto chosen = std::span{due}.first(std::min(kAuditsPerSweep, due.size()));
  std::ranges::nth_element(due, due.begin() + std::ssize(chosen), std::greater{},
                           [](const Turn* turn) { return turn->agent.unvouched; });
  for (Turn* turn : chosen) check(*turn);
}

/// This comes after the checks, so that no stranger's counters are added up or cleared.
void Sweeper::add_totals() {
  for (Turn& turn : turns_) {
    const CounterMask narrow = turn.agent.sets.only_basic();
    if (narrow == 0) continue;
    for (PortSample& sample : turn.samples) {
      if (sample.known == 0) continue;
      const CounterMask full = turn.nearly_full ? options_.totals->nearly_full(sample, narrow) : 0;
      options_.totals->add_to(sample, narrow);
      if (full != 0) clear(turn.agent, sample.port, full);
    }
  }
}

/// What is counted between the last reading and the Set is lost, so it reads once more. The Set is
/// not repeated, since its reply may be all that was lost.
void Sweeper::clear(const Agent& agent, PortId port, CounterMask counters) {
  const auto note_cleared = [this, port, counters](const Reply& reply) {
    if (reply) options_.totals->note_cleared(port, counters);
    count_down();
  };
  const auto set = [this, &agent, port, counters, note_cleared](const Reply& reply) {
    if (!reply) return count_down();
    PortSample reading{.port = port};
    read_basic_counters(reply.payload, counters, reading);
    options_.totals->note_clearing(reading);
    engine_.submit(port.guid, counter_clear(agent.lid, port.port, basic_select(counters)),
                   note_cleared, Effort::kAtOnce);
  };
  ++outstanding_;
  engine_.submit(port.guid, counter_get(agent.lid, kPortCounters, port.port), set);
}

void Sweeper::doubt_lids() {
  lids_in_doubt_ = true;
  ++outstanding_;
  count_down();
}

/// Whenever the last reply is in, starts the checks that have become due.
void Sweeper::count_down() {
  if (--outstanding_ > 0) return;
  for (Turn& turn : turns_) {
    if (turn.answered) continue;
    turn.agent.state = Agent::State::kAbsent;
    lids_in_doubt_ = true;
  }
  for (Turn& turn : turns_) {
    const bool in_doubt =
        turn.surprising || ((lids_in_doubt_ || turn.nearly_full) && turn.agent.tells_lid);
    if (turn.answered && !turn.checked && in_doubt) check(turn);
  }
  if (!std::exchange(audited_, true)) audit();
  if (outstanding_ == 0 && options_.totals != nullptr && !std::exchange(totalled_, true))
    add_totals();
  sweep_.duration = std::chrono::ceil<std::chrono::microseconds>(engine_.now() - began_);
}

Sweep Sweeper::take() {
  const auto unread = [](const PortSample& sample) { return sample.known == 0; };
  sweep_.failed = static_cast<std::uint32_t>(std::erase_if(sweep_.samples, unread));
  return std::move(sweep_);
}

}  // namespace weft::fabric
