#include "daemon/fabric_tracker.h"

#include "analysis/job_flows.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;

/// What was stamped by a clock that ran ahead must not shut out everything after it was corrected.
bool supersedes(Time arriving, Time held, Time now) {
  return arriving > held || (held > now + 1min && arriving <= now + 1min);
}

/// Carries per-port values over to a new topology. New ports start from the default value.
template <typename T>
std::shared_ptr<const std::vector<T>> renumbered(
    const std::vector<T>& values, const std::vector<std::optional<PortIndex>>& origins) {
  auto result = std::make_shared<std::vector<T>>(origins.size());
  for (std::size_t i = 0; i < origins.size(); ++i) {
    if (origins[i]) (*result)[i] = values[*origins[i]];
  }
  return result;
}

/// Null for a port that the sweep did not read.
std::vector<const PortSample*> by_port_index(const Sweep& sweep, const Topology& topology) {
  std::vector<const PortSample*> samples(topology.port_count());
  PortIndex next = 0;
  for (const PortSample& sample : sweep.samples) {
    // A sweep mostly follows the topology's order, which saves looking the port up.
    const bool in_turn = next < samples.size() && topology.id(next) == sample.port;
    const auto index = in_turn ? next : topology.index_of(sample.port);
    if (!index) continue;
    samples[*index] = &sample;
    next = *index + 1;
  }
  return samples;
}

}  // namespace

FabricTracker::FabricTracker(std::string name, std::shared_ptr<const Naming> naming)
    : view_{.name = std::move(name),
            .layout = std::make_shared<const FabricLayout>(std::make_shared<const Topology>()),
            .routes = std::make_shared<const Routes>(),
            .tables_read = std::make_shared<const ReadTimes>(),
            .ports = std::make_shared<const std::vector<PortState>>()},
      naming_(std::move(naming)) {}

void FabricTracker::rename(std::shared_ptr<const Naming> naming) {
  naming_ = std::move(naming);
  view_.layout = std::make_shared<const FabricLayout>(view_.layout->topology, *naming_);
}

void FabricTracker::apply(const TopologyRecord& record, Time now) {
  if (!supersedes(record.at, view_.discovered, now)) return;
  view_.discovered = record.at;
  view_.manager = record.manager;
  view_.imported = record.imported;
  if (*record.topology == view_.topology()) return;

  std::vector<std::optional<PortIndex>> origins(record.topology->port_count());
  for (PortIndex port = 0; port < origins.size(); ++port) {
    origins[port] = view_.topology().index_of(record.topology->id(port));
  }
  view_.ports = renumbered(*view_.ports, origins);
  for (SentSoFar& sent : history_) sent.bytes = renumbered(*sent.bytes, origins);
  view_.layout = std::make_shared<const FabricLayout>(record.topology, *naming_);
}

void FabricTracker::apply(const RoutesRecord& record, Time now) {
  auto read = std::make_shared<ReadTimes>(*view_.tables_read);
  Routes routes = *view_.routes;
  for (const SharedTable& table : record.tables) {
    const Guid guid = table->switch_guid;
    if (routes.contains(guid) && !supersedes(record.at, read->at(guid), now)) continue;
    (*read)[guid] = record.at;
    if (!routes.contains(guid) || *routes[guid] != *table) routes[guid] = table;
  }
  for (const auto& [guid, since] : record.unchanged) {
    const auto held = read->find(guid);
    if (held != read->end() && held->second >= since && supersedes(record.at, held->second, now))
      held->second = record.at;
  }
  view_.tables_read = std::move(read);
  // The same pointer tells others that nothing needs working out again.
  if (routes != *view_.routes) view_.routes = std::make_shared<const Routes>(std::move(routes));
}

void FabricTracker::apply(const Sweep& sweep, Time now) {
  if (view_.last_sweep && !supersedes(sweep.started, view_.last_sweep->started, now)) return;
  const std::vector<PortState>& earlier = *view_.ports;
  auto sent = history_.empty() ? std::make_shared<std::vector<double>>(earlier.size())
                               : std::make_shared<std::vector<double>>(*history_.back().bytes);
  // Tens of megabytes on a large fabric, so each state is written once and in order.
  auto ports = std::make_shared<std::vector<PortState>>();
  ports->reserve(earlier.size());
  for (const PortSample* sample : by_port_index(sweep, view_.topology())) {
    const std::size_t index = ports->size();
    const std::optional<PortSample>& last = earlier[index].last;
    if (sample == nullptr) {
      ports->emplace_back(last);
    } else if (!last) {
      ports->emplace_back(*sample);
    } else {
      ports->emplace_back(*sample, rates_between(*last, *sample, view_.layout->scales[index]));
      (*sent)[index] += increase(*last, *sample, Counter::kXmitData).value_or(0);
    }
  }
  view_.ports = std::move(ports);
  view_.last_sweep = summarize(sweep);
  remember({view_.last_sweep->ended(), std::move(sent)});
}

void FabricTracker::remember(SentSoFar sent) {
  if (!history_.empty() && sent.at < history_.back().at) history_.clear();
  const std::size_t kept = history_.size();
  if (kept >= 2 && history_[kept - 1].at - history_[kept - 2].at < 800ms) history_.pop_back();
  history_.push_back(std::move(sent));
  while (history_.front().at < history_.back().at - analysis::kRecent) history_.pop_front();
}

}  // namespace weft::daemon
