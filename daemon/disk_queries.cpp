#include "daemon/disk_queries.h"

#include <algorithm>

#include "storage/counter_store.h"
#include "storage/disk_use.h"
#include "storage/partitions.h"

namespace weft::daemon {
namespace {

using storage::Connection;

constexpr std::size_t kMostCorruptListed = 100;

/// A fabric as it is, or as it may be.
struct Load {
  std::string like;  ///< The fabric whose data it resembles.
  std::size_t ports = 0;
  Seconds period{1};
};

std::vector<Load> loads_of(const std::vector<FabricView>& fabrics, const web::Prospect& prospect) {
  std::vector<Load> loads;
  for (const FabricView& view : fabrics) {
    // Nothing sweeps an imported fabric, but one may ask what it would take.
    if (!view.last_sweep && !prospect.fabric) continue;
    Load& load = loads.emplace_back(Load{view.name, view.topology().port_count()});
    if (view.last_sweep) load.period = storage::period_of(*view.last_sweep);
  }
  if (prospect.ports) {
    loads = {loads.empty() ? Load{} : std::ranges::max(loads, {}, &Load::ports)};
    loads[0].ports = *prospect.ports;
  }
  for (Load& load : loads) load.period = prospect.interval ? *prospect.interval : load.period;
  return loads;
}

Forecast forecast_counters(Connection& sql, Resolution resolution, const std::vector<Load>& loads,
                           const TierLimits& limits) {
  // For one port's sample, minute and hour, estimated from the formats for 40% of ports busy.
  constexpr std::array<double, kResolutions.size()> kUsualBytes{7, 40, 230};
  double bytes_per_second = 0;
  bool measured = true;
  for (const Load& load : loads) {
    const auto bytes = storage::bytes_for_each(sql, load.like, storage::tier_of(resolution));
    measured = measured && bytes.has_value();
    const Seconds every = resolution == Resolution::kRaw ? load.period : window_length(resolution);
    bytes_per_second += bytes.value_or(kUsualBytes[std::size_t(resolution)]) *
                        static_cast<double>(load.ports) / every.count();
  }
  return forecast(bytes_per_second, measured, limits);
}

}  // namespace

web::DiskUse DiskQueries::use(const web::Prospect& prospect) {
  const std::vector<FabricView> all = fabrics_.live_views();
  const std::vector<Load> loads = loads_of(
      prospect.fabric ? std::vector{fabrics_.view(*prospect.fabric, {}, web::Detail::kStructure)}
                      : all,
      prospect);
  std::size_t ports_now = 0;
  for (const Load& load : loads_of(all, {})) ports_now += load.ports;

  return database_.transact([&](Connection& sql) {
    web::DiskUse use{.database_bytes = storage::database_bytes(sql),
                     .other_tables = storage::other_tables(sql),
                     .corrupt_blocks = storage::corrupt_blocks(sql, kMostCorruptListed)};
    for (const StorageTier tier : kStorageTiers) {
      use.tiers.push_back({tier, retention_.get().of(tier), storage::stored_periods(sql, tier)});
    }
    double samples_per_second = 0;
    for (const Load& load : loads) {
      use.forecast_ports += load.ports;
      samples_per_second += static_cast<double>(load.ports) / load.period.count();
    }
    if (use.forecast_ports == 0) return use;

    const auto ports = static_cast<double>(use.forecast_ports);
    use.forecast_interval = Seconds{ports / samples_per_second};
    for (const Resolution resolution : kResolutions) {
      auto& tier = use.tiers[std::size_t(storage::tier_of(resolution))];
      tier.forecast = forecast_counters(sql, resolution, loads, tier.limits);
    }
    if (const auto rate = storage::report_bytes_per_second(sql); rate && ports_now > 0) {
      auto& tier = use.tiers[std::size_t(StorageTier::kReports)];
      tier.forecast = forecast(*rate * ports / static_cast<double>(ports_now), true, tier.limits);
    }
    return use;
  });
}

}  // namespace weft::daemon
