#include "daemon/fabric_queries.h"

#include <fmt/format.h>

#include "daemon/replay.h"
#include "runtime/clock.h"
#include "storage/fabric_store.h"
#include "web/http.h"

namespace weft::daemon {
using web::HttpError;

FabricView FabricQueries::known(std::optional<FabricView> view, const std::string& fabric) const {
  if (view) return std::move(*view);
  std::vector<std::string> names;
  for (const FabricView& other : live_.views()) names.push_back(other.name);
  throw HttpError(404, names.empty() ? "no fabric has reported yet; start weft-collector"
                                     : fmt::format("there is no fabric '{:.80}', only: {}", fabric,
                                                   fmt::join(names, ", ")));
}

FabricView FabricQueries::view(const std::string& fabric, std::optional<Time> at,
                               web::Detail detail) {
  if (!at && detail == web::Detail::kCountersAndJobs) {
    return known(live_.attributed_view(fabric, now()), fabric);
  }
  FabricView present = known(live_.view(fabric), fabric);
  if (!at) return present;
  auto past = database_.transact([&](storage::Connection& sql) {
    return view_at(sql, past_, fabric, *at, detail, live_.naming());
  });
  if (!past) {
    throw HttpError(
        404, fmt::format("fabric '{}' had not been discovered by {}, or that time has expired",
                         fabric, to_rfc3339(*at)));
  }
  return std::move(*past);
}

std::optional<Time> FabricQueries::last_up(const std::string& fabric, PortId port, Time by) {
  const auto spells = database_.transact(
      [&](storage::Connection& sql) { return storage::port_spells(sql, fabric, port, {by, by}); });
  if (spells.empty()) return std::nullopt;
  return spells.back().until ? *spells.back().until - Milliseconds{1} : by;
}

}  // namespace weft::daemon
