#pragma once

#include <map>

#include "analysis/report/job_report.h"
#include "model/rates.h"
#include "tools/sim/fat_tree.h"
#include "tools/sim/recorder.h"
#include "tools/sim/scenario_file.h"

namespace weft::analysis {

/// What would be on record about the one job of a scenario after 20 s, with a toll that clears the
/// network. By default on 32 hosts, four to a leaf.
inline JobFile play_job(const std::string& scenario,
                        const Topology& topology = sim::make_fat_tree(32, 8)) {
  constexpr std::chrono::seconds kLength{20};
  sim::Recorder recorder{sim::Fabric{topology}, sim::read_scenario(scenario, "s.toml"), {}};
  JobFile file{.now = Time{kLength}, .tolls = {{.watched = kLength, .sending = kLength}}};
  FabricFile& fabric = file.fabrics.emplace_back(FabricFile{.name = "sim"});
  std::map<std::string, NodeReport> totals;
  for (int second = 0; second <= kLength.count(); ++second) {
    for (const Record& record : recorder.next_sweep()) {
      if (const auto* event = std::get_if<JobEvent>(&record)) {
        file.job = {.key = event->key, .hosts = event->hosts, .start = event->at, .end = file.now};
      } else if (const auto* report = std::get_if<NodeReport>(&record)) {
        const auto [total, is_new] = totals.emplace(report->host, *report);
        if (!is_new) accumulate(total->second, *report);
      } else if (const auto* found = std::get_if<TopologyRecord>(&record); found && second == 0) {
        fabric.layout = std::make_shared<const FabricLayout>(found->topology);
      } else if (const auto* routes = std::get_if<RoutesRecord>(&record)) {
        fabric.later_routes.push_back(*routes);
      }
    }
  }
  for (const SharedTable& table : fabric.later_routes.front().tables) {
    fabric.routes[table->switch_guid] = table;
  }
  fabric.later_routes.erase(fabric.later_routes.begin());
  for (const auto& [host, total] : totals) file.totals.push_back(total);
  for (const std::string& host : file.job.hosts) {
    for (const PortIndex rail : fabric.layout->hosts.rails(host)) {
      fabric.rails[topology.id(rail)] = {recorder.traffic().bytes_sent(rail), 1};
    }
  }
  return file;
}

inline JobReport report_on(const JobFile& file) {
  return write_report(file, [](const JobKey& key) { return Job{.key = key, .name = "noisy"}; });
}

inline PortId port_named(const JobFile& file, const std::string& node, PortNumber number) {
  const Topology& topology = *file.fabrics.at(0).layout->topology;
  return {topology.nodes()[sim::find_nodes(topology, node).at(0)].guid, number};
}

}  // namespace weft::analysis
