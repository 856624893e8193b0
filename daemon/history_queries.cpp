#include "daemon/history_queries.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "daemon/ranking.h"
#include "daemon/scopes.h"
#include "storage/counter_store.h"
#include "storage/history_scan.h"
#include "storage/rollup_store.h"

namespace weft::daemon {
namespace {

using storage::Connection;
using web::HttpError;

// In samples: see HistoryScan::cost().
constexpr double kQuickCost = 5e6;
constexpr double kLargeCost = 100e6;
constexpr double kMostCost = 500e6;

constexpr std::int64_t kMostPoints = 100'000;

Milliseconds round_up(Milliseconds step, Milliseconds unit) {
  return (step + unit - Milliseconds{1}) / unit * unit;
}

}  // namespace

/// One query, within one transaction.
class HistoryQueries::Inquiry {
 public:
  Inquiry(HistoryQueries& owner, Connection& sql, FabricView present,
          const web::HistoryQuery& query)
      : large_queries_(owner.large_queries_),
        query_(without_job(sql, query)),
        layouts_(sql, owner.fabrics_.past_structures(), std::move(present), owner.live_.naming(),
                 query_.range),
        selection_(select(sql, layouts_, query_.scope)),
        scan_(sql, query_.fabric, selection_.filter, query_.metric, query_.range,
              layouts_.present().topology()) {}

  web::Series series(const web::StepChoice& choice) {
    const Milliseconds length = scan_.range().length();
    if (!choice.step && selection_.filter.ports.size() == 1 &&
        length / scan_.period() <= choice.most_points &&
        coarsest_in(scan_.plan(Resolution::kRaw)) == Resolution::kRaw) {
      return every_sample();
    }
    const Milliseconds step = fit(choice.step ? *choice.step : usual_step(choice.most_points));
    if (length / step > kMostPoints) {
      throw HttpError(400, fmt::format("the series would have {} points, and the limit is {}; give "
                                       "a longer step or a shorter range",
                                       length / step, kMostPoints));
    }
    SeriesBuilder builder{query_.metric, scan_.range(), step};
    const web::Grounds grounds =
        read(resolution_for(step), std::bind_front(&SeriesBuilder::add, &builder));
    const std::size_t ports = std::max(selection_.ports, builder.ports_seen());
    return {grounds, step, ports, std::move(builder).finish(ports, query_.range.to)};
  }

  web::Ranking top(const web::TopChoice& choice) {
    PortSummaries ports;
    const web::Grounds grounds =
        read(Resolution::kHour, [&](PortId port, auto stretches) { ports[port].add(stretches); });
    return {grounds, rank(ports, query_.metric, choice, layouts_)};
  }

  web::Spread spread() {
    web::Spread spread;
    PortSummaries ports;
    spread.grounds = read(quick_from(Resolution::kRaw), [&](PortId port, auto stretches) {
      ports[port].add(stretches);
      spread.distribution.add(stretches);
    });
    for (const auto& [port, summary] : ports) spread.summary.join(summary);
    spread.ports = std::max(selection_.ports, ports.size());
    return spread;
  }

 private:
  web::Series every_sample() {
    web::Series series{.step = scan_.period(), .ports = 1};
    scan_.read_intervals(
        [&](PortId, auto stretches) { series.points = point_for_each(stretches, query_.range); });
    series.grounds = {scan_.range(), Resolution::kRaw, scan_.corrupt_blocks()};
    return series;
  }

  /// Or a coarser one, if that saves much waiting.
  Resolution quick_from(Resolution finest) const {
    const auto cost = [&](Resolution resolution) { return scan_.cost(scan_.plan(resolution)); };
    for (const Resolution coarser : kResolutions) {
      if (coarser > finest && cost(finest) > std::max(kQuickCost, 2 * cost(coarser)))
        finest = coarser;
    }
    return finest;
  }

  Milliseconds usual_step(std::uint32_t most_points) const {
    const Milliseconds step =
        round_step(std::max(scan_.range().length() / most_points, scan_.period()));
    const Resolution quick = quick_from(resolution_for(step));
    return quick == Resolution::kRaw ? step : round_up(step, window_length(quick));
  }

  /// Where only rollups are left, a shorter step would feign detail.
  Milliseconds fit(Milliseconds step) const {
    const Resolution coarsest = coarsest_in(scan_.plan(resolution_for(step)));
    return coarsest == Resolution::kRaw ? step : round_up(step, window_length(coarsest));
  }

  web::Grounds read(Resolution wanted, const storage::HistoryScan::Visitor& visit) {
    const std::vector<Reading> plan = scan_.plan(wanted);
    const double cost = scan_.cost(plan);
    if (cost > kMostCost) {
      throw HttpError(400,
                      fmt::format("the query would read {} million samples' worth, and the limit "
                                  "is {} million; ask for less time or fewer ports{}",
                                  std::ceil(cost / 1e6), kMostCost / 1e6,
                                  wanted == Resolution::kHour ? "" : ", or a step of whole hours"));
    }
    const bool large = cost > kLargeCost;
    if (large && !large_queries_.try_acquire()) {
      throw HttpError(503, "two large queries are running already; try again shortly");
    }
    const auto release = [](auto* turns) { turns->release(); };
    const std::unique_ptr<std::counting_semaphore<>, decltype(release)> turn{large ? &large_queries_
                                                                                   : nullptr};
    scan_.read(plan, visit);
    return {scan_.range(), coarsest_in(plan), scan_.corrupt_blocks()};
  }

  std::counting_semaphore<>& large_queries_;
  web::HistoryQuery query_;
  Layouts layouts_;
  Selection selection_;
  storage::HistoryScan scan_;
};

template <typename Work>
auto HistoryQueries::inquire(const web::HistoryQuery& query, Work work) {
  const FabricView present = fabrics_.view(query.fabric, std::nullopt, web::Detail::kStructure);
  return database_.transact([&](Connection& sql) {
    Inquiry inquiry{*this, sql, present, query};
    return work(inquiry);
  });
}

web::Series HistoryQueries::series(const web::HistoryQuery& query, const web::StepChoice& choice) {
  return inquire(query, [&](Inquiry& inquiry) { return inquiry.series(choice); });
}

web::Ranking HistoryQueries::top(const web::HistoryQuery& query, const web::TopChoice& choice) {
  return inquire(query, [&](Inquiry& inquiry) { return inquiry.top(choice); });
}

web::Spread HistoryQueries::spread(const web::HistoryQuery& query) {
  return inquire(query, [](Inquiry& inquiry) { return inquiry.spread(); });
}

web::Depth HistoryQueries::depth(const std::string& fabric, Time until) {
  fabrics_.view(fabric, std::nullopt, web::Detail::kStructure);
  return database_.transact([&](Connection& sql) {
    const TimeRange range{Time{}, until};
    return web::Depth{storage::swept_part(sql, fabric, range),
                      storage::rolled_part(sql, fabric, Resolution::kMinute, range),
                      storage::rolled_part(sql, fabric, Resolution::kHour, range)};
  });
}

}  // namespace weft::daemon
