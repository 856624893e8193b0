#include "collectors/fabric/sweeper.h"

#include <algorithm>

#include "runtime/clock.h"
#include "runtime/log.h"

namespace weft::fabric {

using enum CounterAttribute;

Sweeper::Sweeper(Engine& engine, Roster& roster) : engine_(engine), began_(engine.now()) {
  sweep_.started = now();
  std::size_t port_count = 0;
  for (const auto& agent : roster.agents()) port_count += agent->ports.size();
  sweep_.samples.resize(port_count);

  std::span<PortSample> rest = sweep_.samples;
  for (const auto& agent : roster.agents()) {
    const std::size_t count = agent->ports.size();
    if (agent->state == Agent::State::kReady) turns_.push_back({*agent, rest.first(count)});
    rest = rest.subspan(count);
  }
  for (Turn& turn : turns_) {
    for (unsigned i = 0; i < engine.limits().per_device; ++i) read_next_port(turn);
  }
  roster.recall();
}

void Sweeper::read_next_port(Turn& turn) {
  if (turn.next == turn.samples.size()) return;
  const std::size_t index = turn.next++;
  turn.samples[index].port = {turn.agent.node, turn.agent.ports[index].number};
  read(turn, index, turn.agent.sets.extended != 0 ? kPortCountersExtended : kPortCounters);
}

void Sweeper::read(Turn& turn, std::size_t index, CounterAttribute attribute) {
  ++outstanding_;
  const Agent& agent = turn.agent;
  const Request request = counter_get(agent.lid, attribute, agent.ports[index].number);
  engine_.submit(agent.node, request, [this, &turn, index, attribute](const Reply& reply) {
    PortSample& sample = turn.samples[index];
    const CounterSets sets = turn.agent.sets;
    if (reply) {
      turn.answered = true;
      if (sample.known == 0) sample.at = now();
      if (attribute == kPortCounters) {
        read_basic_counters(reply.payload, sets.only_basic(), sample);
      } else {
        read_extended_counters(reply.payload, sets.extended, sample);
      }
    } else if (reply.outcome == Outcome::kUnanswered) {
      note_silence(turn);
    }
    if (reply && attribute == kPortCountersExtended && sets.only_basic() != 0) {
      read(turn, index, kPortCounters);
    } else {
      compare_with_last(turn, index);
      read_next_port(turn);
    }
    count_down();
  });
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
  if (port.last) {
    turn.surprising |= !follows(*port.last, reading, port.rate);
    link_went_down_ |= reading.link_downed > port.last->link_downed;
  }
  port.last = reading;
}

void Sweeper::check(Turn& turn) {
  ++outstanding_;
  turn.checked = true;
  check_lid(engine_, turn.agent, [this, &turn](std::optional<bool> holds) {
    if (!holds.value_or(!turn.surprising)) {
      log::debug("LID {} may have left {}", turn.agent.lid, to_string(turn.agent.node));
      for (PortSample& sample : turn.samples) sample.known = 0;
      for (WatchedPort& port : turn.agent.ports) port.last.reset();
      turn.agent.state = Agent::State::kAbsent;
      lids_in_doubt_ = true;
    }
    count_down();
  });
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
    if (turn.answered && !turn.checked && (turn.surprising || lids_in_doubt_)) check(turn);
  }
  sweep_.duration = std::chrono::ceil<std::chrono::microseconds>(engine_.now() - began_);
}

Sweep Sweeper::take() {
  const auto unread = [](const PortSample& sample) { return sample.known == 0; };
  sweep_.failed = static_cast<std::uint32_t>(std::erase_if(sweep_.samples, unread));
  return std::move(sweep_);
}

}  // namespace weft::fabric
