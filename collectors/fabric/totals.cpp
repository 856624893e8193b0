#include "collectors/fabric/totals.h"

#include <fstream>
#include <utility>

#include "collectors/fabric/counter_sets.h"
#include "runtime/files.h"
#include "runtime/log.h"

namespace weft::fabric {

// The file has a line for each counter: GUID, port, Counter, cleared, last, clearing.

Totals::Totals(std::filesystem::path file) : file_(std::move(file)) {
  std::ifstream in{file_};
  Guid guid;
  unsigned port = 0;
  unsigned counter = 0;
  Total total;
  while (in >> std::hex >> guid.value >> std::dec >> port >> counter >> total.cleared >>
             total.last >> total.clearing &&
         counter < kCounterCount) {
    totals_[{guid, PortNumber(port)}][Counter(counter)] = total;
  }
  if (in.is_open() && !in.eof()) {
    log::warning("{} is damaged, so some counters will seem to have been reset", file_.string());
  }
}

Totals::~Totals() {
  unsaved_ = !totals_.empty();
  save();
}

CounterMask Totals::nearly_full(const PortSample& reading, CounterMask narrow) const {
  const auto port = totals_.find(reading.port);
  CounterMask full = 0;
  for (const Counter counter : kCounters) {
    const std::uint64_t value = reading.values[std::size_t(counter)];
    if ((narrow & mask_of(counter)) == 0 || value == 0) continue;
    const bool followed = port != totals_.end() && port->second.contains(counter);
    const std::uint64_t rise = followed ? port->second.at(counter).rise : 0;
    const std::uint64_t maximum = basic_maximum(counter);
    if (value + std::max(maximum / 4, 2 * rise) >= maximum) full |= mask_of(counter);
  }
  return full;
}

void Totals::follow(Total& total, std::uint64_t value) {
  if (value < total.last) {
    total.cleared = total.clearing ? total.cleared + total.last : 0;
    unsaved_ = true;
  }
  total.last = value;
  total.clearing = false;
}

void Totals::add_to(PortSample& reading, CounterMask narrow) {
  const auto port = totals_.find(reading.port);
  if (port == totals_.end()) return;
  for (auto& [counter, total] : port->second) {
    if ((reading.known & narrow & mask_of(counter)) == 0) continue;
    std::uint64_t& value = reading.values[std::size_t(counter)];
    total.rise = value - std::min(value, total.last);
    follow(total, value);
    value += total.cleared;
  }
}

void Totals::note_clearing(const PortSample& reading) {
  for (const Counter counter : kCounters) {
    const auto value = reading.get(counter);
    if (!value) continue;
    Total& total = totals_[reading.port][counter];
    follow(total, *value);
    total.clearing = unsaved_ = true;
  }
}

void Totals::note_cleared(PortId port, CounterMask counters) {
  for (auto& [counter, total] : totals_[port]) {
    if ((counters & mask_of(counter)) != 0) follow(total, 0);
  }
}

void Totals::save() {
  if (!unsaved_) return;
  std::string text;
  for (const auto& [port, counters] : totals_) {
    for (const auto& [counter, total] : counters) {
      text += fmt::format("{:016x} {} {} {} {} {:d}\n", port.guid.value, port.port,
                          unsigned(counter), total.cleared, total.last, total.clearing);
    }
  }
  try {
    write_private_file(file_, text, Durability::kCached);
    unsaved_ = disk_failing_ = false;
  } catch (const std::system_error& error) {
    if (std::exchange(disk_failing_, true)) return;
    log::error("{}; after a restart, cleared counters will seem to have been reset", error.what());
  }
}

}  // namespace weft::fabric
