#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/hosts.h"
#include "model/node_report.h"
#include "model/rates.h"
#include "model/records.h"

namespace weft {

/// A topology, with what follows from it alone.
struct FabricLayout {
  explicit FabricLayout(std::shared_ptr<const Topology> discovered);

  std::shared_ptr<const Topology> topology;
  std::string version;  ///< A digest of the topology: equal topologies have equal versions.
  HostDirectory hosts;
  std::vector<PortScale> scales;  ///< By PortIndex.
  std::vector<PortIndex> links;   ///< The lower end of each link.
};

struct SweepSummary {
  Time started;
  std::chrono::microseconds duration{};
  std::uint32_t ports = 0;
  std::uint32_t failed = 0;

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

/// One fabric at one moment, live or past. Its parts are immutable and shared, so it is cheap to
/// copy and safe to read from any thread.
struct FabricView {
  std::string name;
  std::shared_ptr<const FabricLayout> layout;
  std::shared_ptr<const Routes> routes;
  std::optional<SweepSummary> last_sweep;
  std::shared_ptr<const std::vector<PortState>> ports;  ///< By PortIndex.
  std::shared_ptr<const Attribution> attribution;       ///< Null unless it was asked for.

  const Topology& topology() const { return *layout->topology; }
};

}  // namespace weft
