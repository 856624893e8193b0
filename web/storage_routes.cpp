#include "web/storage_routes.h"

#include <cmath>

#include "web/json.h"

namespace weft::web {
namespace {

Prospect prospect_in(const Arguments& arguments) {
  // In a full fat tree of three tiers, each host adds three links.
  constexpr std::uint32_t kPortsPerHost = 6;
  constexpr std::uint32_t kMostHosts = 1'000'000;
  Prospect prospect{arguments.text("fabric"),
                    arguments.number("ports", 1, kPortsPerHost * kMostHosts),
                    arguments.duration("interval")};
  if (const auto hosts = arguments.number("hosts", 1, kMostHosts)) {
    if (prospect.ports) throw HttpError(400, "give only one of 'hosts' and 'ports'");
    prospect.ports = *hosts * kPortsPerHost;
  }
  return prospect;
}

json::value forecast_json(const std::optional<Forecast>& forecast) {
  if (!forecast) return nullptr;
  return json::object{{"bytes_per_day", std::round(forecast->bytes_per_day)},
                      {"bytes", std::round(forecast->bytes)},
                      {"seconds", std::round(forecast->kept.count())},
                      {"measured", forecast->measured}};
}

json::object tier_json(const DiskUse::Tier& tier) {
  std::uint64_t bytes = 0;
  for (const StoredPeriod& period : tier.periods) bytes += period.bytes;
  return {{"name", to_string(tier.tier)},
          {"bytes", bytes},
          {"partitions", tier.periods.size()},
          {"oldest", tier.periods.empty() ? nullptr : to_json(tier.periods[0].time.from)},
          {"keep_seconds", Seconds{tier.limits.age}.count()},
          {"budget_bytes", tier.limits.bytes ? json::value(*tier.limits.bytes) : nullptr},
          {"forecast", forecast_json(tier.forecast)}};
}

Response get_storage(DiskSource& disk, const Arguments& arguments) {
  const DiskUse use = disk.use(prospect_in(arguments));
  json::array tiers;
  for (const DiskUse::Tier& tier : use.tiers) tiers.push_back(tier_json(tier));
  json::array tables;
  for (const auto& [name, bytes] : use.other_tables) {
    tables.push_back(json::object{{"name", name}, {"bytes", bytes}});
  }
  json::array corrupt;
  for (const CorruptBlock& block : use.corrupt_blocks) {
    corrupt.push_back(json::object{{"fabric", block.fabric},
                                   {"tier", block.tier},
                                   {"at", to_json(block.window)},
                                   {"shard", block.shard},
                                   {"found", to_json(block.found)},
                                   {"cause", block.cause}});
  }
  const json::object basis{{"ports", use.forecast_ports},
                           {"interval", use.forecast_interval.count()}};
  return json_response({{"database_bytes", use.database_bytes},
                        {"tiers", std::move(tiers)},
                        {"forecast_for", use.forecast_ports > 0 ? json::value(basis) : nullptr},
                        {"tables", std::move(tables)},
                        {"corrupt_blocks", std::move(corrupt)}});
}

}  // namespace

RouteList storage_routes(DiskSource& disk) { return {query("/storage", disk, get_storage)}; }

}  // namespace weft::web
