#include "tools/sim/counter_bank.h"

#include <algorithm>

namespace weft::sim {
namespace {

constexpr double kPacketBytes = 4096;

constexpr std::size_t position(auto value) { return static_cast<std::size_t>(value); }

}  // namespace

unsigned narrow_bits(Counter counter) {
  constexpr std::array<unsigned, kCounterCount> kBits{32, 32, 32, 32, 32, 16, 8, 8,  16,
                                                      16, 16, 16, 8,  8,  4,  4, 16, 16};
  return kBits[position(counter)];
}

CounterBank::Counts CounterBank::read(PortIndex port, CounterSet set) const {
  const auto found = histories_.find(port);
  if (found == histories_.end()) return since_start(port, nullptr);
  const History& history = found->second;
  Counts counts = since_start(port, &history);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const std::uint64_t base = history.written[position(set)][i];
    const std::uint64_t rise =
        counts[i] - std::min(counts[i], history.written_at[position(set)][i]);
    counts[i] = base + std::min(rise, ~base);
  }
  return counts;
}

void CounterBank::write(PortIndex port, CounterSet set, Counter counter, std::uint64_t value) {
  History& history = history_of(port);
  const std::size_t i = position(counter);
  history.written[position(set)][i] = value;
  history.written_at[position(set)][i] = since_start(port, &history)[i];
}

void CounterBank::count_one(PortIndex port, Counter counter) {
  ++history_of(port).events[position(counter)];
}

void CounterBank::set_error_rates(const ErrorRates& rates) {
  const double seconds = Seconds{traffic_.now() - rates_since_}.count();
  for (auto& [port, history] : histories_) {
    for (std::size_t i = 0; i < kCounterCount; ++i) history.events[i] += history.rates[i] * seconds;
    history.rates = {};
  }
  rates_since_ = traffic_.now();
  for (const auto& [where, rate] : rates) {
    if (fabric_.link(where.first).state == PortState::kDown) continue;
    history_of(where.first).rates[position(where.second)] = rate;
  }
}

void CounterBank::note_width(PortIndex port) {
  History& history = history_of(port);
  history.events[position(Counter::kXmitWait)] += ticks_waited(port, &history);
  history.bytes_waited = traffic_.bytes_waited(port);
  history.lanes = fabric_.link(port).rate.lanes;
}

CounterBank::History& CounterBank::history_of(PortIndex port) {
  const auto [entry, is_new] = histories_.try_emplace(port);
  if (is_new) entry->second.lanes = fabric_.topology().port(port).rate.lanes;
  return entry->second;
}

double CounterBank::ticks_waited(PortIndex port, const History* history) const {
  const double bytes = traffic_.bytes_waited(port) - (history ? history->bytes_waited : 0);
  const unsigned lanes = history ? history->lanes : fabric_.link(port).rate.lanes;
  return bytes / fabric_.chip(fabric_.topology().owner(port)).bytes_per_tick(lanes);
}

CounterBank::Counts CounterBank::since_start(PortIndex port, const History* history) const {
  const double sent = traffic_.bytes_sent(port);
  const double received = traffic_.bytes_sent(fabric_.topology().peer(port));
  std::array<double, kCounterCount> exact{};
  exact[position(Counter::kXmitData)] = sent / 4;
  exact[position(Counter::kRcvData)] = received / 4;
  exact[position(Counter::kXmitPackets)] = sent / kPacketBytes;
  exact[position(Counter::kRcvPackets)] = received / kPacketBytes;
  exact[position(Counter::kUnicastXmitPackets)] = sent / kPacketBytes;
  exact[position(Counter::kUnicastRcvPackets)] = received / kPacketBytes;
  exact[position(Counter::kXmitWait)] = ticks_waited(port, history);
  const double seconds = Seconds{traffic_.now() - rates_since_}.count();
  Counts counts{};
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double events = history ? history->events[i] + history->rates[i] * seconds : 0;
    counts[i] = static_cast<std::uint64_t>(exact[i] + events);
  }
  return counts;
}

}  // namespace weft::sim
