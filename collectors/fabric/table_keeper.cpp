#include "collectors/fabric/table_keeper.h"

#include <algorithm>

#include "collectors/fabric/table_reader.h"
#include "runtime/clock.h"
#include "runtime/log.h"

namespace weft::fabric {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

/// weftd judges routes by tables that were read at least three seconds after a change.
constexpr nanoseconds kSettlingTime = 3100ms;

}  // namespace

void TableKeeper::reread() {
  std::erase_if(tables_, [&](const auto& kept) { return !survey_.topology->find(kept.first); });
  changed_ = engine_.now();
  round_due_ = changed_ + kSettlingTime;
  start_round();
}

void TableKeeper::start_round() {
  owed_ = survey_.switches.size();
  stamp_.reset();
}

Instant TableKeeper::tend() {
  if (survey_.switches.empty()) {
    owed_ = 0;
    return Instant::max();
  }
  const Instant present = engine_.now();
  if (present >= round_due_) {
    round_due_ = Instant::max();
    start_round();
  }
  if (!busy() && present >= audit_due_) owed_ = 1;
  if (owed_ > 0 && reading_ < engine_.limits().smps) {
    for (; owed_ > 0 && reading_ < engine_.limits().smps; --owed_) read_next();
    if (owed_ == 0) audit_due_ = present + audit_period() / std::ssize(survey_.switches);
  }
  return busy() ? round_due_ : std::min(round_due_, audit_due_);
}

/// A thousand blocks a second at most. Within that, it is quicker soon after a change, in case the
/// subnet manager is slow.
nanoseconds TableKeeper::audit_period() const {
  const std::int64_t entries =
      tables_.empty() ? 0 : std::ssize(tables_) * std::ssize(tables_.begin()->second.table->ports);
  const auto since_change = std::clamp<nanoseconds>(engine_.now() - changed_, kSettlingTime, 30s);
  return std::max<nanoseconds>(since_change, entries * 16us);
}

void TableKeeper::read_next() {
  auto next = survey_.switches.upper_bound(last_);
  if (next == survey_.switches.end()) {
    next = survey_.switches.begin();
    stamp_.reset();
  }
  last_ = next->first;
  if (!stamp_ || std::chrono::abs(now() - *stamp_) >= 1s) stamp_ = stamps_.next();
  ++reading_;
  read_table(
      engine_, last_, next->second, effort_,
      [this, guid = last_, stamp = *stamp_, turn = ++turns_](std::optional<ForwardingTable> table) {
        --reading_;
        if (!table) return log::debug("no forwarding table from {}", to_string(guid));
        keep(std::move(*table), stamp, turn);
      });
}

void TableKeeper::keep(ForwardingTable table, Time read, std::uint64_t turn) {
  Kept& kept = tables_[table.switch_guid];
  if (turn < kept.turn) return;  // A later read has overtaken this one.
  kept.turn = turn;
  if (!kept.table || *kept.table != table) {
    // One table seldom changes alone.
    if (kept.table && round_due_ == Instant::max()) {
      changed_ = engine_.now();
      round_due_ = changed_ + kSettlingTime;
      if (owed_ == 0) start_round();
    }
    kept.table = std::make_shared<ForwardingTable>(std::move(table));
    kept.table_unsent = true;
    kept.since = read;
  }
  kept.read = read;
  kept.time_unsent = has_news_ = true;
}

void TableKeeper::resend() {
  for (auto& [guid, kept] : tables_) kept.table_unsent = kept.time_unsent = has_news_ = true;
}

std::vector<RoutesRecord> TableKeeper::take_news() {
  std::map<Time, RoutesRecord> by_time;
  for (auto& [guid, kept] : tables_) {
    if (!std::exchange(kept.time_unsent, false)) continue;
    RoutesRecord& record = by_time[kept.read];
    record.at = kept.read;
    if (std::exchange(kept.table_unsent, false)) {
      record.tables.push_back(kept.table);
    } else {
      record.unchanged.push_back({guid, kept.since});
    }
  }
  has_news_ = false;
  std::vector<RoutesRecord> records;
  records.reserve(by_time.size());
  for (auto& [time, record] : by_time) records.push_back(std::move(record));
  return records;
}

}  // namespace weft::fabric
