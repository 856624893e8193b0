#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/job_search.h"
#include "model/read_plan.h"
#include "model/series.h"
#include "model/statistics.h"
#include "model/structure.h"
#include "web/routes.h"

namespace weft::web {

struct WholeFabric {};

struct SwitchScope {
  std::string name;  ///< Or a GUID, which may be any node's.
};

struct ChassisScope {
  Guid guid;
};

struct TierScope {
  Tier tier = 0;
};

/// Their adapters' ports. Hosts that are not on the fabric are passed over, unless none is.
struct HostsScope {
  std::vector<std::string> names;
};

/// The ports that a query is about. A job stands for its hosts, for as long as it ran.
using Scope = std::variant<WholeFabric, std::vector<PortId>, SwitchScope, ChassisScope, TierScope,
                           HostsScope, JobSelector>;

struct HistoryQuery {
  std::string fabric;
  Scope scope;
  Metric metric;
  TimeRange range;
};

/// What an answer rests on.
struct Grounds {
  TimeRange range;  ///< The part of the query's that holds data. It may have no length.
  Resolution resolution = Resolution::kRaw;  ///< The coarsest that was read.
  std::size_t corrupt_blocks = 0;            ///< Passed over, leaving gaps.
};

struct StepChoice {
  std::optional<Milliseconds> step;
  std::uint32_t most_points = 1000;  ///< Where there is no step.
};

struct Series {
  Grounds grounds;
  Milliseconds step{};
  std::size_t ports = 0;
  std::vector<SeriesPoint> points;
};

struct TopChoice {
  enum class Group : std::uint8_t { kPort, kHost, kSwitch };

  Group group = Group::kPort;
  bool by_peak = false;
  std::uint32_t limit = 10;
};

struct Ranking {
  struct Row {
    std::optional<Guid> guid;        ///< Not for a host.
    std::optional<PortNumber> port;  ///< Only for a port.
    std::string name;
    std::string host;
    std::size_t ports = 0;
    Summary summary;
  };

  Grounds grounds;
  std::vector<Row> rows;  ///< The highest first.
};

struct Spread {
  Grounds grounds;
  std::size_t ports = 0;
  Summary summary;
  Distribution distribution;  ///< Of each port's own values.
};

/// How far back a fabric's history goes, by Resolution.
using Depth = std::array<std::optional<TimeRange>, kResolutions.size()>;

/// Any thread may use it. Each function throws Unavailable, HttpError 404 for something unknown, or
/// 400, before any work, for a query that is too large.
class HistorySource {
 public:
  virtual ~HistorySource() = default;

  virtual Series series(const HistoryQuery& query, const StepChoice& choice) = 0;
  virtual Ranking top(const HistoryQuery& query, const TopChoice& choice) = 0;
  /// From the finest data that can be read quickly.
  virtual Spread spread(const HistoryQuery& query) = 0;
  virtual Depth depth(const std::string& fabric, Time until) = 0;
};

RouteList history_routes(HistorySource& history);

}  // namespace weft::web
