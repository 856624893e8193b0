#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/retention.h"
#include "web/routes.h"

namespace weft::web {

/// What to forecast for. Whatever is left out is as it is now.
struct Prospect {
  std::optional<std::string> fabric;  ///< All of them, if empty.
  std::optional<std::uint32_t> ports;
  std::optional<Milliseconds> interval;
};

struct DiskUse {
  struct Tier {
    StorageTier tier = StorageTier::kRaw;
    TierLimits limits;
    std::vector<StoredPeriod> periods;
    std::optional<Forecast> forecast;  ///< Empty where there is nothing to go by.
  };

  std::uint64_t database_bytes = 0;
  std::vector<Tier> tiers;
  std::size_t forecast_ports = 0;
  Seconds forecast_interval{};
  std::vector<std::pair<std::string, std::uint64_t>> other_tables;
  std::vector<CorruptBlock> corrupt_blocks;
};

/// Any thread may use it. Throws Unavailable, or HttpError 404 for an unknown fabric.
class DiskSource {
 public:
  virtual ~DiskSource() = default;

  virtual DiskUse use(const Prospect& prospect) = 0;
};

RouteList storage_routes(DiskSource& disk);

}  // namespace weft::web
