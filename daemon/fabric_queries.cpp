#include "daemon/fabric_queries.h"

#include <fmt/format.h>

#include "daemon/replay.h"
#include "runtime/clock.h"
#include "storage/counter_store.h"
#include "storage/fabric_store.h"
#include "web/http.h"

namespace weft::daemon {
namespace {

using web::HttpError;

constexpr std::chrono::days kLongestSeries{7};

PortScale scale_in(const storage::PortSpell& spell, PortId port) {
  const LinkRate rate = spell.node.find_port(port.port)->rate;
  return {capacity(rate), wait_unit(spell.node, rate)};
}

/// From the sweep before the range, whose sample the first rate starts from, to the end of the
/// last sweep in it. Empty if there is nothing to read.
std::optional<TimeRange> range_to_read(storage::Connection& sql, const web::SeriesQuery& query) {
  const auto swept = storage::swept_part(sql, query.fabric, query.range);
  if (!swept) return std::nullopt;
  if (swept->length() > kLongestSeries) {
    throw HttpError(
        400, fmt::format("the range holds {:.1f} days of samples, and the limit is {}",
                         Seconds{swept->length()} / std::chrono::days{1}, kLongestSeries.count()));
  }
  const auto sweeps_up_to = [&](Time at) {
    return storage::sweeps_leading_to(sql, query.fabric, {at, at});
  };
  constexpr std::chrono::hours kLongestInterval{1};
  return TimeRange{
      std::max(sweeps_up_to(swept->from).front().started, swept->from - kLongestInterval),
      sweeps_up_to(swept->to).back().ended()};
}

}  // namespace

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
  auto past = database_.transact(
      [&](storage::Connection& sql) { return view_at(sql, fabric, *at, detail, live_.naming()); });
  if (!past) {
    throw HttpError(
        404, fmt::format("fabric '{}' had not been discovered by {}", fabric, to_rfc3339(*at)));
  }
  return std::move(*past);
}

Series FabricQueries::series(const web::SeriesQuery& query) {
  known(live_.view(query.fabric), query.fabric);
  return database_.transact([&](storage::Connection& sql) {
    // To the end of time, so that a port that came up only after the range is known too.
    const auto spells =
        storage::port_spells(sql, query.fabric, query.port, {query.range.from, kLatestTime});
    if (spells.empty()) {
      throw HttpError(404, fmt::format("fabric '{}' has never had a link at {}", query.fabric,
                                       to_string(query.port)));
    }
    auto spell = spells.begin();
    SeriesBuilder builder{query.metric, scale_in(*spell, query.port)};
    const auto add = [&](std::span<const PortSample> samples) {
      for (const PortSample& sample : samples) {
        while (spell + 1 != spells.end() && spell[1].since <= sample.at)
          builder.rescale(scale_in(*++spell, query.port));
        builder.add(sample);
      }
    };
    if (const auto range = range_to_read(sql, query))
      storage::read_port_samples(sql, query.fabric, query.port, *range, add);
    return builder.finish(query.range, query.step);
  });
}

std::optional<Time> FabricQueries::last_up(const std::string& fabric, PortId port, Time by) {
  const auto spells = database_.transact(
      [&](storage::Connection& sql) { return storage::port_spells(sql, fabric, port, {by, by}); });
  if (spells.empty()) return std::nullopt;
  return spells.back().until ? *spells.back().until - Milliseconds{1} : by;
}

}  // namespace weft::daemon
