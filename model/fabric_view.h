#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/hosts.h"
#include "model/node_report.h"
#include "model/rates.h"
#include "model/records.h"
#include "model/structure.h"

namespace weft {

/// A topology, with what follows from it and from the site's names.
struct FabricLayout {
  explicit FabricLayout(std::shared_ptr<const Topology> discovered, const Naming& naming = {});

  const std::string& name_of(PortIndex port) const { return names[topology->owner(port)]; }

  std::shared_ptr<const Topology> topology;
  std::vector<std::string> names;  ///< By NodeIndex.
  std::vector<Tier> tiers;         ///< By NodeIndex.
  HostDirectory hosts;
  std::vector<Chassis> chassis;
  std::vector<PortScale> scales;  ///< By PortIndex.
  std::vector<PortIndex> links;   ///< The lower end of each link.
  std::string version;            ///< A digest: equal layouts have equal versions.
};

/// A port of the node that the subnet manager runs on.
std::optional<PortIndex> port_of(const SubnetManager& manager, const Topology& topology);

struct SweepSummary {
  Time started;
  std::chrono::microseconds duration{};
  std::uint32_t ports = 0;
  std::uint32_t failed = 0;
  Milliseconds interval{};
  RequestCounts requests;  ///< Known only for the present.

  /// No sample of the sweep is later, allowing for both times being cut to milliseconds.
  Time ended() const {
    return started + std::chrono::ceil<Milliseconds>(duration) + Milliseconds{1};
  }
};

SweepSummary summarize(const Sweep& sweep);

struct PortState {
  std::optional<PortSample> last;
  PortRates rates;  ///< All unknown unless the latest sweep read the port.
};

/// What one job's reports put on one port during the last minute.
struct JobLoad {
  std::uint32_t job = 0;  ///< An index into Attribution::jobs.
  Basis basis = Basis::kMeasured;
  double bytes = 0;
  std::optional<double> share;  ///< Of the bytes that the port counted.
};

struct PortUse {
  std::vector<JobLoad> jobs;          ///< The largest first. Their shares add up to 1 at most.
  std::optional<double> unexplained;  ///< The rest of the bytes that the port counted.
};

struct Attribution {
  std::vector<JobKey> jobs;
  std::vector<PortUse> ports;  ///< By PortIndex.
};

using ReadTimes = std::unordered_map<Guid, Time>;

/// One fabric at one moment, live or past. Its parts are immutable and shared, so it is cheap to
/// copy and safe to read from any thread.
struct FabricView {
  std::string name;
  std::shared_ptr<const FabricLayout> layout;
  Time discovered;
  std::optional<SubnetManager> manager;
  bool imported = false;
  std::shared_ptr<const Routes> routes;
  std::shared_ptr<const ReadTimes> tables_read;  ///< Has every switch that `routes` has.
  std::optional<SweepSummary> last_sweep;
  /// Zero, unless the moment's samples are gone: the rates are then means over this long, and the
  /// counters are unknown.
  Milliseconds resolution{};

  std::shared_ptr<const std::vector<PortState>> ports;  ///< By PortIndex.
  std::shared_ptr<const Attribution> attribution;       ///< Null unless it was asked for.

  const Topology& topology() const { return *layout->topology; }
  /// Whether sweeps are overdue.
  bool is_stale(Time now) const;
  /// When the stalest table of the switches that are there now was read.
  std::optional<Time> oldest_table() const;
};

}  // namespace weft
