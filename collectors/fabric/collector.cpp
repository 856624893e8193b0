#include "collectors/fabric/collector.h"

#include <algorithm>
#include <utility>

#include "runtime/log.h"

namespace weft::fabric {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

/// Everything is sent again this often, so that a new database fills up.
constexpr nanoseconds kReminderPeriod = 2min;
/// The first sweep waits this long for the tables, so that a fabric is complete when it appears.
constexpr nanoseconds kFirstTablesPatience = 10s;
/// About the most tables in one batch. Encoding takes a few times as much memory.
constexpr std::size_t kRoutesBatchBytes = 4'000'000;
/// An agent that is still in the topology after missing this many sweeps may have a new LID.
constexpr unsigned kMissedSweeps = 2;

}  // namespace

Collector::Collector(Engine& engine, Settings settings, Sink sink)
    : engine_(engine), settings_(std::move(settings)), sink_(std::move(sink)) {}

void Collector::run_until(Instant end) {
  while (engine_.now() < end) {
    Instant wake = std::min(end, mapper_.tend());
    if (mapper_.survey().topology) {
      wake = std::min(wake, tend_manager());
      announce_topology();
      wake = std::min({wake, tend_sweeps(), tables_.tend(), announce_routes(), mapper_.tend()});
      patrol_.tend();
    }
    engine_.step(wake);
  }
}

Instant Collector::tend_manager() {
  if (manager_.take_change()) {
    // A new manager may give out new LIDs and routes.
    lids_in_doubt_ = true;
    mapper_.hasten();
    tables_.reread();
  }
  if (engine_.now() >= manager_due_) {
    manager_.look();
    manager_due_ = engine_.now() + std::min<nanoseconds>(settings_.interval, 1s);
  }
  return manager_due_;
}

Instant Collector::tend_sweeps() {
  if (sweeper_ && std::exchange(lids_in_doubt_, false)) sweeper_->doubt_lids();
  if (sweeper_ && sweeper_->done()) finish_sweep();
  if (sweeper_) return Instant::max();
  if (adopted_ != mapper_.survey().topology) {
    adopted_ = mapper_.survey().topology;
    roster_.adopt(*adopted_);
  }
  if (!announced_.topology) return Instant::max();

  const Instant present = engine_.now();
  if (awaiting_tables_) {
    const bool all_read = !tables_.busy() || tables_.size() == mapper_.survey().switches.size();
    if (!all_read && present < *awaiting_tables_) return *awaiting_tables_;
    awaiting_tables_.reset();
    routes_due_ = present;
    announce_routes();
  }
  if (present < sweep_due_) return sweep_due_;
  // Sweeps keep to their beat, but one that ran over is not made up for.
  sweep_due_ =
      (present - sweep_due_ < settings_.interval ? sweep_due_ : present) + settings_.interval;
  patrol_.begin_round(roster_);
  const auto on_sign = [this](PortId port, LinkSign sign) { patrol_.notice(port, sign); };
  sweeper_.emplace(engine_, roster_,
                   SweepOptions{.on_sign = on_sign,
                                .totals = settings_.totals,
                                .reset_saturated = settings_.reset_saturated});
  return sweeper_->done() ? present : Instant::max();
}

void Collector::finish_sweep() {
  Sweep sweep = sweeper_->take();
  const auto lately_missed = [](const auto& agent) { return agent->missed == kMissedSweeps; };
  if (sweeper_->saw_lid_move() || std::ranges::any_of(roster_.agents(), lately_missed)) {
    mapper_.hasten();
  }
  sweeper_.reset();
  if (settings_.totals != nullptr) settings_.totals->save();
  log::debug("swept {} ports in {:.3f} s", sweep.samples.size(), Seconds{sweep.duration}.count());

  const bool was_failing = std::exchange(failing_, sweep.failed > 0);
  if (failing_ && !was_failing) {
    log::warning("{} of {} ports gave no reading", sweep.failed,
                 sweep.failed + sweep.samples.size());
  } else if (was_failing && !failing_) {
    log::info("all {} ports give readings again", sweep.samples.size());
  }
  sweep.fabric = settings_.fabric;
  sweep.interval = std::chrono::round<Milliseconds>(settings_.interval);
  sweep.requests = engine_.counts();
  send(std::move(sweep));
}

void Collector::announce_topology() {
  const bool first = !announced_.topology;
  if (first && !(adopted_ && roster_.settled() && manager_.settled())) return;
  // Newcomers' Ticks go together, when the last is in.
  const Announced present{mapper_.survey().topology, manager_.manager(),
                          roster_.settled() ? roster_.ticks_version() : announced_.ticks_version};
  const bool changed = std::exchange(announced_, present) != present;
  const bool remind = engine_.now() >= reminder_due_;
  if (!changed && !remind) return;

  send(TopologyRecord{.fabric = settings_.fabric,
                      .at = stamps_.next(),
                      .topology = std::make_shared<Topology>(roster_.with_ticks(*present.topology)),
                      .manager = present.manager});
  if (changed) tables_.reread();
  if (first) awaiting_tables_ = engine_.now() + kFirstTablesPatience;
  if (remind) {
    tables_.resend();
    reminder_due_ = engine_.now() + kReminderPeriod;
    log::debug("requests: {}", to_string(engine_.counts()));
  }
}

/// Tables go out when a round of them ends, and each second while it lasts.
Instant Collector::announce_routes() {
  if (!tables_.has_news()) {
    routes_due_ = engine_.now() + 1s;
    return Instant::max();
  }
  if (tables_.busy() && engine_.now() < routes_due_) return routes_due_;
  std::vector<Record> batch;
  std::size_t bytes = 0;
  for (RoutesRecord& record : tables_.take_news()) {
    if (bytes > kRoutesBatchBytes) {
      sink_(std::exchange(batch, {}));
      bytes = 0;
    }
    for (const SharedTable& table : record.tables) bytes += table->ports.size();
    record.fabric = settings_.fabric;
    batch.emplace_back(std::move(record));
  }
  if (!batch.empty()) sink_(std::move(batch));
  routes_due_ = engine_.now() + 1s;
  return Instant::max();
}

void Collector::send(Record record) {
  std::vector<Record> batch;
  batch.push_back(std::move(record));
  sink_(std::move(batch));
}

}  // namespace weft::fabric
