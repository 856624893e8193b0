#include "collectors/fabric/collector.h"

#include <algorithm>
#include <utility>

#include "runtime/clock.h"
#include "runtime/log.h"

namespace weft::fabric {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

constexpr nanoseconds kShortestTablePause = 2s;
/// Everything is sent again this often, so that a new database fills up.
constexpr nanoseconds kReminderPeriod = 2min;

// The pauses grow with the subnet, which keeps the average rate of SMPs about the same on any.

nanoseconds discovery_pause(const Topology& topology) {
  return std::max<nanoseconds>(5s, topology.port_count() * 1ms);
}

nanoseconds longest_table_pause(const Routes& routes) {
  std::int64_t entries = 0;
  for (const auto& [guid, table] : routes) entries += std::ssize(table->ports);
  return std::max<nanoseconds>(30s, entries * 16us);
}

}  // namespace

Collector::Collector(Engine& engine, std::string fabric, nanoseconds interval, Sink sink)
    : engine_(engine),
      fabric_(std::move(fabric)),
      interval_(interval),
      sink_(std::move(sink)),
      roster_(engine) {}

void Collector::run_until(Instant end) {
  while (engine_.now() < end) {
    tend_discovery();
    tend_tables();
    tend_sweeps();
    Instant wake = end;
    if (!discovery_) wake = std::min(wake, discovery_due_);
    if (!table_reader_) wake = std::min(wake, tables_due_);
    if (!sweeper_ && announced_) wake = std::min(wake, sweep_due_);
    engine_.step(wake);
  }
}

void Collector::tend_discovery() {
  if (!discovery_ && engine_.now() >= discovery_due_) discovery_.emplace(engine_, survey_.topology);
  if (!discovery_ || !discovery_->done()) return;
  auto survey = discovery_->take();
  discovery_.reset();

  if (!survey) {
    if (!std::exchange(cut_off_, true)) {
      log::warning("{}", local_port_failure().what());
    }
    discovery_due_ = discovery_rested_ = engine_.now() + 1s;
    return;
  }
  if (std::exchange(cut_off_, false)) log::info("the local port works again");
  const nanoseconds pause = discovery_pause(*survey->topology);
  discovery_rested_ = engine_.now() + pause / 10;
  discovery_due_ = std::exchange(change_seen_, false) ? discovery_rested_ : engine_.now() + pause;

  if (survey->dead_ends > survey_.dead_ends) {
    log::warning(
        "{} links lead to a device that does not answer or that repeats another's GUID; "
        "--log-level debug names them",
        survey->dead_ends);
  }
  if (survey_.topology && *survey_.topology == *survey->topology) {
    survey->topology = survey_.topology;
  } else {
    log::info("found {} nodes and {} links", survey->topology->nodes().size(),
              survey->topology->port_count() / 2);
    tables_due_ = engine_.now();
    tables_pause_ = kShortestTablePause;
  }
  survey_ = std::move(*survey);
}

/// Tables give no sign of change, and the subnet manager takes its time after a link has changed.
/// So they are read again soon after any change, and then less and less often.
void Collector::tend_tables() {
  if (!table_reader_ && engine_.now() >= tables_due_) {
    table_reader_.emplace(engine_, survey_.switches, routes_);
    tables_due_ = Instant::max();
  }
  if (!table_reader_ || !table_reader_->done()) return;
  for (const SharedTable& table : table_reader_->changed()) {
    routes_[table->switch_guid] = unsent_routes_[table->switch_guid] = table;
  }
  std::erase_if(routes_,
                [&](const auto& entry) { return survey_.topology->find(entry.first) == nullptr; });
  if (!table_reader_->changed().empty()) tables_pause_ = kShortestTablePause;
  table_reader_.reset();

  const nanoseconds longest = longest_table_pause(routes_);
  const nanoseconds pause = std::clamp(tables_pause_, longest / 16, longest);
  tables_due_ = std::min(tables_due_, engine_.now() + pause);
  tables_pause_ = pause * 2;
  tables_read_ = true;
}

void Collector::tend_sweeps() {
  if (sweeper_ && sweeper_->done()) finish_sweep();
  if (sweeper_ || !tables_read_) return;
  if (adopted_ != survey_.topology) {
    adopted_ = survey_.topology;
    roster_.adopt(*adopted_);
  }
  // Newcomers get until the next sweep to tell their Tick, so that one announcement does for both.
  const bool sweep_is_due = announced_ && engine_.now() >= sweep_due_;
  if (!roster_.settled() && !sweep_is_due) return;
  announce();

  const Instant present = engine_.now();
  if (present < sweep_due_) return;
  // Sweeps keep to their beat, but one that ran over is not made up for.
  sweep_due_ = (present - sweep_due_ < interval_ ? sweep_due_ : present) + interval_;
  sweeper_.emplace(engine_, roster_);
}

void Collector::finish_sweep() {
  Sweep sweep = sweeper_->take();
  if (sweeper_->saw_change()) {
    // A discovery that is under way may have passed the place already.
    change_seen_ = discovery_.has_value();
    discovery_due_ = std::min(discovery_due_, discovery_rested_);
  }
  sweeper_.reset();

  const bool was_failing = std::exchange(failing_, sweep.failed > 0);
  if (failing_ && !was_failing) {
    log::warning("{} of {} ports gave no reading", sweep.failed,
                 sweep.failed + sweep.samples.size());
  } else if (was_failing && !failing_) {
    log::info("all {} ports give readings again", sweep.samples.size());
  }
  sweep.fabric = fabric_;
  std::vector<Record> batch;
  batch.emplace_back(std::move(sweep));
  sink_(std::move(batch));
}

void Collector::announce() {
  const bool remind = engine_.now() >= reminder_due_;
  const bool same = announced_ == adopted_ && announced_ticks_ == roster_.ticks_version();
  if (!remind && same && unsent_routes_.empty()) return;

  RoutesRecord routes{.fabric = fabric_, .at = now()};
  for (const auto& [guid, table] : remind ? routes_ : unsent_routes_)
    routes.tables.push_back(table);
  const auto topology = std::make_shared<Topology>(roster_.with_ticks(*adopted_));
  sink_({TopologyRecord{.fabric = fabric_, .at = routes.at, .topology = topology}, routes});

  unsent_routes_.clear();
  announced_ = adopted_;
  announced_ticks_ = roster_.ticks_version();
  if (remind) {
    reminder_due_ = engine_.now() + kReminderPeriod;
    log::debug("requests: {}", to_string(engine_.counts()));
  }
}

}  // namespace weft::fabric
